#include "model/changes.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

#include "features/feature_matching.h"
#include "kernels/distance.h"
#include "neighbors/neighbor_search.h"

namespace pgu {
namespace {

// A cluster continues the nearest earlier one if it lies within this many of their radii,
constexpr double kMostRadii = 4;
// and within this share of the way to the next cluster. In many dimensions the radii alone would reach every
// cluster.
constexpr double kMostOfGap = 0.5;
// A smaller shift is no move, however sure it is.
constexpr double kLeastShift = 0.5;
// Of the overall deviation, for a feature that hardly varies within the cluster.
constexpr double kLeastDeviation = 0.01;

// A model's clusters by rising number, in the features and the space of another.
struct Places {
  Places(const Model& model, const Encoding& space, const Array<size_t>& positions,
         const Array<double>& stand_ins);

  Matrix means;
  Matrix deviations;
  Matrix points;
  Array<double> squared_radii;
};

Places::Places(const Model& model, const Encoding& space, const Array<size_t>& positions,
               const Array<double>& stand_ins)
    : means(model.body->k(), positions.size()), deviations(means), points(means.rows(), space.width()) {
  const Matrix centers = model.feature_centers();
  Matrix own_means(centers.rows(), centers.columns());
  Matrix own_deviations = own_means;
  size_t cell = 0;
  model.clusters->for_each_profile_row([&](const ClusterTable::ProfileRow& row) {
    own_means.data()[cell] = row.mean;
    own_deviations.data()[cell++] = row.deviation;
  });
  Array<double> center(positions.size());
  Array<double> edge(positions.size());
  Array<double> edge_point(space.width());
  for (size_t c = 0; c < centers.rows(); ++c) {
    for (size_t f = 0; f < positions.size(); ++f) {
      const bool has = positions[f] != kAbsentFeature;
      center[f] = has ? centers[c][positions[f]] : stand_ins[f];
      means[c][f] = has ? own_means[c][positions[f]] : stand_ins[f];
      deviations[c][f] = has ? own_deviations[c][positions[f]] : 0;
      // Signs alternate, or under the cosine the step could run along the center.
      edge[f] = center[f] + (f % 2 == 0 ? 1 : -1) * deviations[c][f];
    }
    space.features_to_point(center.data(), points[c]);
    space.features_to_point(edge.data(), edge_point.data());
    squared_radii.push_back(
        require_finite(kernels::squared_distance(points[c], edge_point.data(), space.width())));
  }
}

// For each of `rows`, the nearest of `points` after passing over `skipped` of them.
Array<Neighbor> nearest_among(const Matrix& points, const Matrix& rows, size_t skipped, const Poll& poll) {
  const NeighborSearch search(points, poll);
  Array<uint32_t> origins(points.rows());
  std::ranges::iota(origins, 0);
  origins = search.reordered(origins);
  origins.push_back(0);
  MatrixOf<Neighbor> found(search.batch(), skipped + 1);
  Array<Neighbor> nearest;
  for (size_t first = 0; first < rows.rows(); first += search.batch()) {
    poll();
    const size_t count = std::min(search.batch(), rows.rows() - first);
    search.nearest(rows[first], count, skipped + 1, found.data());
    for (size_t i = 0; i < count; ++i)
      nearest.push_back({origins[found[i][skipped].index], found[i][skipped].squared});
  }
  return nearest;
}

// For each earlier cluster, the later one that continues it, at an infinite distance if none does.
Array<Neighbor> find_heirs(const Places& before, const Places& after, const Poll& poll) {
  const Array<Neighbor> nearest = nearest_among(before.points, after.points, 0, poll);
  const Array<Neighbor> gaps_before = nearest_among(before.points, before.points, 1, poll);
  const Array<Neighbor> gaps_after = nearest_among(after.points, after.points, 1, poll);
  Array<Neighbor> heirs(before.points.rows(), {0, HUGE_VAL});
  for (uint32_t c = 0; c < nearest.size() && !heirs.empty(); ++c) {
    const auto [earlier, squared] = nearest[c];
    const double gap = std::max(gaps_before[earlier].squared, gaps_after[c].squared);
    const double radius = std::midpoint(before.squared_radii[earlier], after.squared_radii[c]);
    // A cluster of equal rows has no radius, and its center is still rounded.
    const double reach = std::max(kMostRadii * kMostRadii * radius, std::isfinite(gap) ? 1e-12 * gap : 0);
    if (squared <= std::min(reach, kMostOfGap * kMostOfGap * gap) && squared < heirs[earlier].squared)
      heirs[earlier] = {c, squared};
  }
  return heirs;
}

}  // namespace

std::vector<ClusterChange> cluster_changes(const Model& earlier, const Model& later, const Poll& poll) {
  const Encoding& space = later.encoding;
  const std::vector<std::string> names = space.feature_names();
  const bool has_names = earlier.encoding.layout().shape() == Shape::kNamedRow;
  Array<size_t> in_earlier =
      match_features(space, has_names ? earlier.encoding.feature_names() : std::vector<std::string>(),
                     earlier.encoding.features().size(), "cluster_changes");
  Array<size_t> in_later(names.size());
  std::ranges::iota(in_later, 0);
  Array<double> stand_ins(names.size());
  Array<double> overall(names.size());
  later.clusters->for_each_profile_row([&](const ClusterTable::ProfileRow& row) {
    overall[row.feature] = row.overall_deviation;
    // A value that the earlier rows never had has a share of 0 there. A number that they lacked tells
    // nothing.
    if (in_earlier[row.feature] != kAbsentFeature || space.features()[row.feature].is_category) return;
    in_later[row.feature] = kAbsentFeature;
    stand_ins[row.feature] = row.overall_mean;
  });
  const Places before(earlier, space, in_earlier, stand_ins);
  const Places after(later, space, in_later, stand_ins);

  const auto cluster_at = [](const Model& model, size_t place) {
    const uint32_t label = model.clusters->labels()[place];
    return ClusterChange::Cluster{model.clusters->number(label), model.clusters->share(label)};
  };
  const auto rows_at = [](const Model& model, size_t place) {
    return std::max(model.clusters->size(model.clusters->labels()[place]), 1.0);
  };
  std::vector<ClusterChange> changes(later.body->k());
  for (size_t c = 0; c < changes.size(); ++c) changes[c].current = cluster_at(later, c);
  for (const auto [old, heir] : std::views::enumerate(find_heirs(before, after, poll))) {
    ClusterChange& change = std::isfinite(heir.squared) ? changes[heir.index] : changes.emplace_back();
    change.previous = cluster_at(earlier, old);
    if (!change.current) continue;
    for (size_t f = 0; f < names.size(); ++f) {
      const double own =
          std::hypot(before.deviations[old][f], after.deviations[heir.index][f]) / std::numbers::sqrt2;
      const double deviation = std::max(own, kLeastDeviation * overall[f]);
      const double shift =
          deviation > 0 ? (after.means[heir.index][f] - before.means[old][f]) / deviation : 0;
      if (f > 0 && !(std::abs(shift) > std::abs(change.shift))) continue;
      change.feature = names[f];
      change.shift = shift;
    }
    // The largest of many chance shifts, with two standard errors to spare.
    const double chance = (2 + std::sqrt(2 * std::log(static_cast<double>(names.size())))) *
                          std::sqrt(1 / rows_at(earlier, old) + 1 / rows_at(later, heir.index));
    change.has_moved = std::abs(change.shift) >= std::max(kLeastShift, chance);
  }
  return changes;
}

}  // namespace pgu
