#pragma once

#include "fit/methods.h"

namespace pgu {

// Classical scaling of the shortest paths in the neighbor graph (Tenenbaum, de Silva and Langford).
Model fit_isomap(const Dataset& data, const FitOptions& options);

}  // namespace pgu
