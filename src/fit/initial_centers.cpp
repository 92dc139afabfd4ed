#include "fit/initial_centers.h"

#include <unordered_map>

#include "base/error.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

constexpr size_t kAbsent = SIZE_MAX;

// Where each feature is among those of "init".
Array<size_t> match_features(const Encoding& encoding, const FitOptions& options) {
  const std::vector<std::string> names = encoding.feature_names();
  Array<size_t> positions(names.size(), kAbsent);
  if (options.init_features.empty() || encoding.layout().shape() != Shape::kNamedRow) {
    if (options.init_centers.columns() != names.size()) {
      throw Error(Fault::kBadParameter,
                  formatted("option \"init\" expects centers of {} features, got {}", names.size(),
                            options.init_centers.columns()),
                  formatted("The features are {}.", abridged(listed(names))));
    }
    for (size_t f = 0; f < names.size(); ++f) positions[f] = f;
    return positions;
  }
  std::unordered_map<std::string, size_t> exact;
  std::unordered_map<std::string, size_t> loose;
  for (size_t i = 0; i < options.init_features.size(); ++i) {
    exact.emplace(options.init_features[i], i);
    loose.emplace(folded(options.init_features[i]), i);
  }
  for (size_t f = 0; f < names.size(); ++f) {
    if (exact.contains(names[f])) {
      positions[f] = exact[names[f]];
    } else if (loose.contains(folded(names[f])) && (!encoding.features()[f].is_category ||
                                                    encoding.layout().options().text == TextReading::kFold)) {
      positions[f] = loose[folded(names[f])];
    }
  }
  if (std::ranges::all_of(positions, [](size_t position) { return position == kAbsent; })) {
    throw Error(Fault::kMissingColumn,
                formatted("option \"init\" expects a model with some of the features {}, got one with {}",
                          abridged(listed(names)), abridged(listed(options.init_features))),
                "Centers are matched by feature name.");
  }
  return positions;
}

}  // namespace

Matrix initial_centers(const Dataset& data, const FitOptions& options) {
  const Encoding& encoding = data.encoding();
  const Array<size_t> positions = match_features(encoding, options);
  // A feature that is new starts at its mean in every center, where it favors none.
  Array<double> features(positions.size());
  if (std::ranges::count(positions, kAbsent) > 0) {
    encoding.point_to_features(column_moments(draw_sample(data, 256)).means.data(), features.data());
  }
  Matrix centers(options.init_centers.rows(), data.width());
  for (size_t c = 0; c < centers.rows(); ++c) {
    for (size_t f = 0; f < positions.size(); ++f) {
      if (positions[f] != kAbsent) features[f] = options.init_centers[c][positions[f]];
    }
    encoding.features_to_point(features.data(), centers[c]);
  }
  for (double& value : centers) value = std::clamp(require_finite(value), -kMaxMagnitude, kMaxMagnitude);
  return centers;
}

}  // namespace pgu
