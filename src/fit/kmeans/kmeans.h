#pragma once

#include "fit/methods.h"

namespace pgu {

// Searches on a sample, then refines on all rows.
Model fit_kmeans(const Dataset& data, const FitOptions& options);

}  // namespace pgu
