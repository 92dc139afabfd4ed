#pragma once

#include "fit/methods.h"

namespace pgu {

// Starts from k-means, runs EM on a sample, then on all rows.
Model fit_gmm(const Dataset& data, const FitOptions& options);

}  // namespace pgu
