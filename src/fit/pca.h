#pragma once

#include "fit/methods.h"

namespace pgu {

Model fit_pca(Summary summary, const FitOptions& options);

// How many of these falling eigenvalues of a covariance are more than rounding. `mean` is that of the points.
size_t numerical_rank(const std::vector<double>& values, const std::vector<double>& mean);

}  // namespace pgu
