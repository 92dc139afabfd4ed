#include "neighbors/neighbor_graph.h"

#include <ranges>
#include "base/polled_sort.h"
#include "neighbors/bands.h"
#include "neighbors/row_graph.h"

namespace pgu {
namespace {

// In both directions, sorted by where they start.
Array<Edge> find_bridges(const Landmarks& landmarks, const SparseMatrix& nearest) {
  DisjointSets parts = nearest.connected_sets(landmarks.context());
  if (parts.count() == 1) return {};
  Array<Edge> bridges = spanning_edges(landmarks, std::move(parts), Array<double>(landmarks.size()));
  for (size_t b = bridges.size(); b-- > 0;)
    bridges.push_back({bridges[b].to, bridges[b].from, bridges[b].squared});
  polled_sort(landmarks.context(), bridges,
              [](const Edge& a, const Edge& b) { return std::tie(a.from, a.to) < std::tie(b.from, b.to); });
  return bridges;
}

SparseMatrix approximate_neighbors(const Landmarks& landmarks, size_t neighbors) {
  Context& context = landmarks.context();
  const size_t width = landmarks.search().width();
  const Source source{Shape::kPoint, {{"", ColumnKind::kBlock, Unit::kPlain, width}}};
  const InputSummary input{.layout = std::make_shared<Layout>(source, ReadOptions()),
                           .rows = static_cast<double>(landmarks.size())};
  // The store sorts the points, so each carries its index as its count.
  RowStore store(context, {width, false});
  for (size_t i = 0; i < landmarks.size(); ++i) store.add(landmarks.point(i), {1, static_cast<double>(i)});
  store.sort();
  const Dataset points(context, input, store);
  Array<uint32_t> indexes(points.size());
  for_each_tile(points, {}, [&](const Tile& tile) {
    for (size_t i = 0; i < tile.count; ++i) indexes[tile.first + i] = static_cast<uint32_t>(tile.counts[i]);
  });
  const RowGraph graph = nearest_rows(points, neighbors, 0);
  SparseMatrix nearest = SparseMatrix::with_equal_rows(landmarks.size(), neighbors);
  landmarks.for_ranges([&](uint32_t first, uint32_t last) {
    for (uint32_t row = first; row < last; ++row) {
      Array<std::pair<double, uint32_t>> found;
      for (const uint32_t other : std::span(graph.indexes[row], neighbors))
        found.emplace_back(
            kernels::squared_distance(landmarks.point(indexes[row]), landmarks.point(indexes[other]), width),
            indexes[other]);
      std::ranges::sort(found);
      for (auto [entry, neighbor] : std::views::zip(nearest[indexes[row]], found))
        entry = {neighbor.second, neighbor.first};
    }
  });
  return nearest;
}

}  // namespace

bool has_approximate_neighbors(const Landmarks& landmarks) {
  return landmarks.search().width() > NeighborSearch::kWidestTree &&
         !exact_search_is_quick(landmarks.size(), landmarks.search().width());
}

SparseMatrix nearest_neighbors(const Landmarks& landmarks, size_t neighbors) {
  landmarks.context().set_phase("finding neighbors");
  if (has_approximate_neighbors(landmarks)) return approximate_neighbors(landmarks, neighbors);
  SparseMatrix nearest = SparseMatrix::with_equal_rows(landmarks.size(), neighbors);
  landmarks.for_ranges([&](uint32_t first, uint32_t last) {
    MatrixOf<Neighbor> found(last - first, neighbors + 1);
    landmarks.search().nearest(landmarks.point(first), found.rows(), found.columns(), found.data());
    for (uint32_t i = first; i < last; ++i) {
      const Neighbor* neighbor = found[i - first];
      for (SparseMatrix::Entry& entry : nearest[i]) {
        if (neighbor->index == i) ++neighbor;
        entry = {neighbor->index, neighbor->squared};
        ++neighbor;
      }
    }
  });
  return nearest;
}

SparseMatrix connected_graph(const Landmarks& landmarks, const SparseMatrix& nearest,
                             const std::function<double(const Link&)>& value_of) {
  Context& context = landmarks.context();
  const Array<Edge> bridges = find_bridges(landmarks, nearest);
  const SparseMatrix reverse = nearest.transposed(context);
  const auto level = [](const Edge& edge) { return std::log(std::max(edge.squared, 1e-300)); };
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const Edge& edge : bridges) {
    lowest = std::min(lowest, level(edge));
    highest = std::max(highest, level(edge));
  }
  auto bridge = bridges.begin();
  return SparseMatrix::build(
      context, landmarks.size(), nearest.entries() * 3 / 2, [&](uint32_t i, const auto& add) {
        for (const auto& links : {nearest[i], reverse[i]}) {
          for (const auto& [j, squared] : links) {
            if (double& value = add(j); value == 0) value = value_of({i, j, squared});
          }
        }
        for (; bridge != bridges.end() && bridge->from == i; ++bridge)
          add(bridge->to) = value_of(
              {i, bridge->to, bridge->squared, (level(*bridge) - lowest) / (highest - lowest + 1e-6)});
      });
}

}  // namespace pgu
