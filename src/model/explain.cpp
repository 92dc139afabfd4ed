#include "model/explain.h"

#include "base/error.h"
#include "kernels/distance.h"

namespace pgu {
namespace {

// On the sphere a feature is no coordinate. Its cost is the squared distance of moving that feature alone.
Array<double> feature_costs(const Encoding& encoding, const Clustering& clustering,
                            const Array<double>& values, const double* point, uint32_t label) {
  Array<double> costs(encoding.width());
  clustering.coordinate_costs(point, label, costs.data());
  if (encoding.layout().metric() != Metric::kHaversine) return costs;
  std::array<double, 2> center{};
  encoding.point_to_features(clustering.centers()[label], center.data());
  for (size_t f = 0; f < center.size(); ++f) {
    std::array<double, 2> moved = {values[0], values[1]};
    std::array<double, 3> moved_point{};
    moved[f] = center[f];
    encoding.features_to_point(moved.data(), moved_point.data());
    const double meters =
        encoding.distance(kernels::squared_distance(point, moved_point.data(), moved_point.size()));
    costs[f] = meters * meters;
  }
  return costs;
}

}  // namespace

std::vector<Reason> explain(const Model& model, const Clustering& clustering, const double* raw,
                            const double* point, Scratch& scratch) {
  const Encoding& encoding = model.encoding;
  const uint32_t own = clustering.assign_one(point, scratch);
  if (own == clustering.k()) return {};
  uint32_t runner_up = own;
  double least = std::numeric_limits<double>::infinity();
  Array<double> costs(encoding.width());
  for (const uint32_t label : model.clusters->labels()) {
    const double cost = clustering.coordinate_costs(point, label, costs.data());
    if (label != own && cost < least) {
      least = cost;
      runner_up = label;
    }
  }

  const size_t features = encoding.features().size();
  Array<double> values(features);
  Array<double> center(features);
  encoding.raw_to_features(raw, 1, values.data());
  encoding.point_to_features(clustering.centers()[own], center.data());
  const Array<double> ours = feature_costs(encoding, clustering, values, point, own);
  const Array<double> theirs = feature_costs(encoding, clustering, values, point, runner_up);
  std::vector<Reason> reasons;
  reasons.reserve(features);
  for (size_t f = 0; f < features; ++f)
    reasons.push_back({f, values[f], center[f], require_finite(theirs[f] - ours[f])});
  std::ranges::stable_sort(reasons, std::greater(), &Reason::contribution);
  constexpr double kNegligible = 1e-3;
  const double largest = std::max(reasons.front().contribution, -reasons.back().contribution);
  std::erase_if(reasons, [&](const Reason& reason) {
    const Encoding::Feature& feature = encoding.features()[reason.feature];
    return feature.is_category && raw[feature.slot] != feature.code &&
           std::abs(reason.contribution) <= kNegligible * largest;
  });
  return reasons;
}

}  // namespace pgu
