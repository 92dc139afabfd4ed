#include "methods/kmeans/reference.h"

#include <cfloat>

#include "kernels/product.h"
#include "methods/kmeans/search.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

// Rows of equal weight, each as often as its weight says.
PointSet evenly_resampled(const PointSet& sample, size_t rows) {
  PointSet even{Matrix(0, sample.width()), Array<double>(rows, 1)};
  const double total = sum_of(sample.weights);
  double passed = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    passed += sample.weights[i] / total * static_cast<double>(rows);
    while (even.points.rows() < rows && static_cast<double>(even.points.rows()) + 0.5 < passed)
      even.points.append(sample.points[i]);
  }
  return even;
}

// Sums of several rows with random signs keep the covariance, and little else.
PointSet gaussian_like(const PointSet& rows, Random& random) {
  const Array<double> means = column_moments(rows).means;
  PointSet mixed{Matrix(rows.size(), rows.width()), rows.weights};
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t term = 0; term < kMixedRows; ++term) {
      const double factor = random.symmetric();
      kernels::add_scaled(mixed.points[i], rows.points[random.below(rows.size())], factor, rows.width());
      kernels::add_scaled(mixed.points[i], means.data(), -factor, rows.width());
    }
  }
  return mixed;
}

// Spread evenly over a box with the same variances.
PointSet even_like(const PointSet& rows, Random& random) {
  const Array<double> variances = column_moments(rows).variances;
  PointSet even{Matrix(rows.size(), rows.width()), rows.weights};
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t j = 0; j < rows.width(); ++j)
      even.points[i][j] = random.symmetric() * std::sqrt(variances[j]);
  }
  return even;
}

// The features of one category stay together.
PointSet shuffled_apart(PointSet rows, const Encoding* encoding, Random& random) {
  for (size_t first = 0, last = 1; first < rows.width(); first = last++) {
    while (encoding != nullptr && last < rows.width() &&
           encoding->features()[last].slot == encoding->features()[first].slot)
      ++last;
    for (size_t left = rows.size(); left > 1; --left) {
      const size_t other = random.below(left);
      if (other + 1 < left)
        std::swap_ranges(rows.points[left - 1] + first, rows.points[left - 1] + last,
                         rows.points[other] + first);
    }
  }
  return rows;
}

}  // namespace

Structure judge_structure(const Dataset& data, const Projection& projection, size_t k, bool has_sharp_bend,
                          uint64_t seed) {
  Context& context = data.context();
  if (k < 2) return Structure::kNone;
  const size_t width = projection.width != 0 ? projection.width : data.width();
  const size_t wanted = std::max(std::min(kReferenceRows, kSampleValues / 4 / width), 16 * k);
  const PointSet rows =
      evenly_resampled(draw_sample(data, wanted, projection),
                       static_cast<size_t>(std::min(static_cast<double>(wanted), data.count())));
  Random random(seed);
  // The logarithm of the share of the variance that is left within the clusters.
  const auto remainder = [&](const PointSet& set) {
    const double error =
        search_centers(context, set, {.k = k, .tolerance = 1e-3, .steps = kSettlingSteps}, random).error;
    return std::log(
        std::max(error, DBL_MIN) /
        std::max(sum_of(column_moments(set).variances) * static_cast<double>(set.size()), DBL_MIN));
  };
  const double own = remainder(rows);
  // In d dimensions the remainder falls as k^(-2/d), and it is known to about the root of 2 / (d rows).
  const double gaussian = remainder(gaussian_like(rows, random));
  const double steepness =
      std::clamp(-gaussian / std::log(static_cast<double>(k)), kFlattestTrend, kSteepestTrend);
  const double chance = kReferenceDeviations * std::sqrt(2 * steepness / static_cast<double>(rows.size()));
  if (gaussian - own <= chance) return Structure::kNone;
  // Noise can make the bend of an even square, at four clusters, a sharp one.
  if (has_sharp_bend && remainder(even_like(rows, random)) - own > chance) return Structure::kClear;
  const bool has_features = width == data.encoding().features().size() && projection.width == 0;
  return remainder(shuffled_apart(rows, has_features ? &data.encoding() : nullptr, random)) - own > chance
             ? Structure::kWeak
             : Structure::kNone;
}

}  // namespace pgu
