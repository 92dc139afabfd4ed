#include "neighbors/islands.h"

#include <algorithm>

#include "neighbors/queries.h"

namespace pgu {
namespace {

struct Candidate {
  double remoteness;
  size_t row;
  double weight;
  Array<double> point;

  bool operator<(const Candidate& other) const {
    return std::pair(other.remoteness, row) < std::pair(remoteness, other.row);
  }
};

// For each point of the sample, the distance within which it has kResolvedPoints others.
Array<double> resolving_distances(Context& context, const NeighborSearch& sample) {
  Array<double> distances(sample.size());
  for_query_ranges(context, sample, sample.size(), [&](uint32_t first, uint32_t last) {
    MatrixOf<Neighbor> found(last - first, kResolvedPoints + 1);
    sample.nearest(sample.points()[first], found.rows(), found.columns(), found.data());
    for (uint32_t i = first; i < last; ++i)
      distances[i] = std::sqrt(found[i - first][kResolvedPoints].squared);
  });
  return distances;
}

void keep_most_remote(Array<Candidate>& candidates, size_t most) {
  if (candidates.size() < most) return;
  std::nth_element(candidates.begin(), candidates.begin() + static_cast<ptrdiff_t>(most - 1),
                   candidates.end());
  candidates.resize(most);
}

// Most remote first.
Array<Candidate> remote_rows(const Dataset& data, const NeighborSearch& sample,
                             const Array<double>& distances, size_t most) {
  const size_t width = data.width();
  Array<Candidate> kept;
  double least = 0;  // It changes only between the tasks of the pass.
  data.reduce(
      {.work_per_row = sample.work_per_query(), .partial_bytes_per_row = (width + 10) * sizeof(double)},
      [] { return Array<Candidate>(); },
      [&](Array<Candidate>& found, const Tile& tile) {
        Array<Neighbor> nearest(tile.count);
        sample.nearest(tile.points, tile.count, 1, nearest.data());
        for (size_t i = 0; i < tile.count; ++i) {
          const double remoteness = std::sqrt(nearest[i].squared) + distances[nearest[i].index];
          const double* point = tile.points + i * width;
          if (remoteness >= least)
            found.push_back({remoteness, tile.first + i, tile.weights[i], {point, point + width}});
        }
      },
      [&](Array<Candidate>& found) {
        for (Candidate& candidate : std::exchange(found, {})) {
          kept.push_back(std::move(candidate));
          if (kept.size() < 2 * most) continue;
          keep_most_remote(kept, most);
          least = kept.back().remoteness;
        }
      });
  keep_most_remote(kept, most);
  std::ranges::sort(kept, std::less());
  return kept;
}

// Looks for a point of the sample that is no candidate itself.
struct ShoreQuery : NeighborQuery {
  const double* distances;
  double step;

  void add(uint32_t index, double /*squared*/) {
    if (distances[index] <= step) bound = -1;
  }
};

struct FloodQuery : NeighborQuery {
  std::vector<bool>* connected;
  Array<uint32_t>* open;

  bool skips(uint32_t first, uint32_t last) const { return last == first + 1 && (*connected)[first]; }
  void add(uint32_t index, double /*squared*/) const {
    (*connected)[index] = true;
    open->push_back(index);
  }
};

}  // namespace

PointSet find_islands(const Dataset& data, const NeighborSearch& sample, size_t most) {
  Context& context = data.context();
  const size_t width = data.width();
  PointSet islands{Matrix(0, width)};
  if (sample.size() < 4 * kResolvedPoints || most == 0) return islands;
  context.set_phase("looking for small groups that the sample lacks");
  const Array<double> distances = resolving_distances(context, sample);
  Matrix points(0, width);
  Array<double> weights;
  double step = 0;
  for (const Candidate& candidate : remote_rows(data, sample, distances, most)) {
    points.append(candidate.point.data());
    weights.push_back(candidate.weight);
    step = candidate.remoteness;
  }
  const NeighborSearch remote(std::move(points), [&] { context.poll(); });
  weights = remote.reordered(weights);

  Array<uint8_t> on_shore(remote.size());
  query_each(
      context, sample, remote.size(),
      [&](uint32_t i) { return ShoreQuery{{remote.points()[i], step * step}, distances.data(), step}; },
      [&](uint32_t i, const ShoreQuery& query) { on_shore[i] = query.bound < 0; });
  std::vector<bool> connected(on_shore.begin(), on_shore.end());
  Array<uint32_t> open;
  for (uint32_t i = 0; i < remote.size(); ++i) {
    if (connected[i]) open.push_back(i);
  }
  for (std::vector<FloodQuery> queries; !open.empty(); queries.clear()) {
    context.poll();
    for (; !open.empty() && queries.size() < remote.batch(); open.pop_back())
      queries.push_back({{remote.points()[open.back()], step * step}, &connected, &open});
    remote.search(std::span(queries));
  }
  for (uint32_t i = 0; i < remote.size(); ++i) {
    if (connected[i]) continue;
    islands.points.append(remote.points()[i]);
    islands.weights.push_back(weights[i]);
  }
  return islands;
}

}  // namespace pgu
