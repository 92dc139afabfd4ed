#pragma once

#include "fit/method.h"
#include "model/linear_map.h"

namespace pgu {

// The first n, or else as many as keep this share of the variance. It takes the moments out of `rows`.
LinearMap::Parameters principal_components(StreamedRows& rows, std::optional<size_t> n, double share);

inline double variance_kept(const LinearMap::Parameters& map) {
  return map.total_variance > 0 ? sum_of(map.variances) / map.total_variance : 1;
}

// For components whose scores have variance 1: orders them by the variance that they explain, makes the
// largest loading of each positive, and fills in the rest of the map.
LinearMap::Parameters arrange_components(Array<double> mean, const Matrix& loadings, const Matrix& unmixing,
                                         double total_variance);

}  // namespace pgu
