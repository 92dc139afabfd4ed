#pragma once

#include "fit/methods.h"

namespace pgu {

Model fit_pca(Summary summary, const FitOptions& options);

}  // namespace pgu
