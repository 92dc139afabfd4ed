#pragma once

#include "fit/methods.h"

namespace pgu {

// k-means on the leading eigenvectors of the neighbor graph (Ng, Jordan and Weiss).
Model fit_spectral(const Dataset& data, const FitOptions& options);

}  // namespace pgu
