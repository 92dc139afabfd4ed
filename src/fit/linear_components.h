#pragma once

#include "model/linear_map.h"

namespace pgu {

// For components whose scores have variance 1: orders them by the variance that they explain, makes the
// largest loading of each positive, and fills in the rest of the map.
LinearMap::Parameters arrange_components(std::vector<double> mean, const Matrix& loadings,
                                         const Matrix& unmixing, double total_variance);

}  // namespace pgu
