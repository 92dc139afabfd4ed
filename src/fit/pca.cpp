#include "fit/pca.h"

#include <cmath>
#include <numeric>

#include "fit/linalg/dense.h"
#include "fit/linalg/symmetric_eigen.h"
#include "model/linear_map.h"

namespace pgu {
namespace {

// How many of these falling eigenvalues of a covariance are more than rounding. `mean` is that of the points.
size_t numerical_rank(const std::vector<double>& values, const std::vector<double>& mean) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  // Rounding in the sums, and in the values themselves when they lie far from zero. Constant columns have
  // none.
  double least = 4 * static_cast<double>(mean.size() + 8) * kEpsilon * values.front();
  for (const double offset : mean)
    least += std::min(std::pow(kEpsilon * offset / 2, 2), 1e-8 * values.front());
  return static_cast<size_t>(
      std::count_if(values.begin(), values.end(), [&](double value) { return value > least && value > 0; }));
}

}  // namespace

Model fit_pca(Summary summary, const FitOptions& options) {
  const size_t width = summary.encoding.width();
  const double correction = sample_correction(summary.count);
  LinearMap::Parameters map{.mean = std::move(summary.moments.mean)};
  for (size_t j = 0; j < width; ++j) map.total_variance += summary.moments.covariance[j][j] * correction;
  const double wanted = options.variance.value_or(0.99);
  double kept = 0;
  Reservation memory;
  {
    const SymmetricEigen eigen(summary.context, std::move(summary.moments.covariance),
                               options.n.value_or(width));
    const size_t rank = numerical_rank(eigen.values(), map.mean);
    const double enough =
        wanted == 1 ? std::numeric_limits<double>::infinity() : wanted * map.total_variance * (1 - 1e-12);
    for (size_t c = 0; c < rank && (options.n ? c < *options.n : kept < enough); ++c) {
      map.variances.push_back(eigen.values()[c] * correction);
      map.scales.push_back(options.whiten ? 1 / std::sqrt(map.variances.back()) : 1);
      kept += map.variances.back();
    }
    memory = summary.context.reserve(static_cast<double>(map.variances.size() * width * sizeof(double)),
                                     "the components");
    map.loadings = eigen.vectors(map.variances.size());
  }
  for (size_t c = 0; c < map.loadings.rows(); ++c) fix_sign(map.loadings[c], width);
  map.total_variance = std::max(map.total_variance, kept);

  const double share = map.total_variance > 0 ? kept / map.total_variance : 1;
  Model model(std::move(summary.encoding), std::make_unique<LinearMap>(std::move(map)));
  model.facts = {{"variance_kept", share}, {"iterations", 1}, {"converged", true}};
  model.options = {{"whiten", options.whiten}};
  if (!options.n) model.options.emplace_back("variance", wanted);
  return model;
}

}  // namespace pgu
