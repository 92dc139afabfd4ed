#include "fit/initial_centers.h"

#include "base/error.h"
#include "features/feature_matching.h"
#include "rows/sampling.h"

namespace pgu {
Matrix initial_centers(const Dataset& data, const FitOptions& options) {
  const Encoding& encoding = data.encoding();
  const Array<size_t> positions =
      match_features(encoding, options.init_features, options.init_centers.columns(), "option \"init\"");
  // A feature that is new starts at its mean in every center, where it favors none.
  Array<double> features(positions.size());
  if (std::ranges::count(positions, kAbsentFeature) > 0) {
    encoding.point_to_features(column_moments(draw_sample(data, 256)).means.data(), features.data());
  }
  Matrix centers(options.init_centers.rows(), data.width());
  for (size_t c = 0; c < centers.rows(); ++c) {
    for (size_t f = 0; f < positions.size(); ++f) {
      if (positions[f] != kAbsentFeature) features[f] = options.init_centers[c][positions[f]];
    }
    encoding.features_to_point(features.data(), centers[c]);
  }
  for (double& value : centers) value = std::clamp(require_finite(value), -kMaxMagnitude, kMaxMagnitude);
  return centers;
}

}  // namespace pgu
