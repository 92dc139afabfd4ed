#include "neighbors/row_graph.h"

#include <cfloat>

#include "neighbors/bands.h"
#include "neighbors/cell_search.h"
#include "neighbors/shortlist_plan.h"
#include "neighbors/tuning.h"

namespace pgu {
namespace {

using namespace neighbor_tuning;

float to_float(double squared) { return static_cast<float>(std::min<double>(squared, FLT_MAX)); }

// Keeps a row's list in order, with ties to the earlier row. Unfilled places are infinitely far.
struct ListQuery : NeighborQuery {
  uint32_t row;
  const uint32_t* band_rows;
  std::span<uint32_t> indexes;
  double* squared;

  void add(uint32_t point_index, double distance) {
    const uint32_t other = band_rows[point_index];
    const auto precedes = [&](size_t at) {
      return std::tie(distance, other) < std::tie(squared[at], indexes[at]);
    };
    size_t at = indexes.size() - 1;
    if (other == row || !precedes(at)) return;
    for (; at > 0 && precedes(at - 1); --at) {
      indexes[at] = indexes[at - 1];
      squared[at] = squared[at - 1];
    }
    indexes[at] = other;
    squared[at] = distance;
    bound = bound_for(squared[indexes.size() - 1]);
  }
  // Distinct rows can be one point, and going through all of those would take quadratic time.
  static double bound_for(double farthest) { return farthest > 0 ? farthest : -1; }
};

Shortlists shortlist_rows(const Dataset& data, const Frame& frame, CellQuery query, uint64_t seed,
                          Array<uint32_t>& rows) {
  CellIndex index(data, frame, CellIndex::Estimate::kLikely, seed);
  Shortlists shortlists = search_cells(data.context(), index, query);
  rows = std::move(index.rows);
  return shortlists;
}

}  // namespace

RowGraph exact_nearest_rows(const Dataset& data, size_t k) {
  const size_t size = data.size();
  k = std::min(k, std::max<size_t>(size, 1) - 1);
  data.context().set_phase("finding neighbors");
  RowGraph graph{{size, k}, {size, k}};
  if (k == 0) return graph;
  const size_t capacity = Band::capacity(data);
  // Between bands, distances keep their precision.
  Matrix kept(size > capacity ? size : 0, k);
  kept.fill(HUGE_VAL);
  const Array<uint32_t> rows = first_rows(size);
  for (size_t first = 0; first < size; first += capacity) {
    const Band band(data, std::span(rows).subspan(first, std::min(capacity, size - first)));
    Pass pass = band.pass();
    pass.work_per_row += static_cast<double>(k * k);
    for_each_tile(data, pass, [&](const Tile& tile) {
      Array<double> own(kept.rows() == 0 ? tile.count * k : 0, HUGE_VAL);
      double* squared = kept.rows() == 0 ? own.data() : kept[tile.first];
      Array<ListQuery> queries;
      queries.reserve(tile.count);
      for (size_t i = 0; i < tile.count; ++i) {
        queries.push_back({{tile.points + i * data.width(), ListQuery::bound_for(squared[i * k + k - 1])},
                           rows[tile.first + i],
                           band.rows.data(),
                           {graph.indexes[tile.first + i], k},
                           squared + i * k});
      }
      band.search.search(std::span(queries));
      std::transform(squared, squared + tile.count * k, graph.squared[tile.first], to_float);
    });
  }
  return graph;
}

RowGraph nearest_rows(const Dataset& data, size_t k, uint64_t seed) {
  const size_t size = data.size();
  if (k == 0 || k >= size / kScanPerCandidate || exact_search_is_quick(size, data.width()))
    return exact_nearest_rows(data, k);
  // The graph is made last, but a lack of room for it should be known first.
  const double bytes = static_cast<double>(size * k) * (sizeof(uint32_t) + sizeof(float));
  if (bytes > static_cast<double>(data.context().pool().available()))
    data.context().reserve(bytes, "the neighbors");
  const auto [frame, candidates] = plan_shortlists(data, k, seed);
  Array<uint32_t> rows;
  Shortlists shortlists = shortlist_rows(
      data, frame, {.candidates = candidates, .scan = std::max(kNearestScan, kScanPerCandidate * candidates)},
      seed, rows);
  shortlists.measure(data, frame, rows);

  RowGraph graph{{size, k}, {size, k}};
  const double unscale = 1 / (frame.scale() * frame.scale());
  shortlists.drain(true, [&](uint32_t position, std::span<const uint32_t> list, const float* squared) {
    Array<std::pair<float, uint32_t>> ranked(list.size());
    for (size_t i = 0; i < list.size(); ++i) ranked[i] = {squared[i], rows[list[i]]};
    std::ranges::sort(ranked);
    for (size_t i = 0; i < k; ++i) {
      graph.indexes[rows[position]][i] = ranked[i].second;
      graph.squared[rows[position]][i] = to_float(ranked[i].first * unscale);
    }
  });
  return graph;
}

}  // namespace pgu
