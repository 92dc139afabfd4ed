#include "neighbors/row_graph.h"

#include <numeric>

#include "neighbors/queries.h"
#include "rows/sampling.h"

namespace pgu {

RowGraph nearest_rows(const Dataset& data, size_t k, uint64_t /*seed*/) {
  Context& context = data.context();
  const size_t size = data.size();
  k = std::min(k, std::max<size_t>(size, 1) - 1);
  RowGraph graph{{size, k}, {size, k}};
  if (k == 0) return graph;
  context.set_phase("finding neighbors");
  const NeighborSearch search(draw_sample(data, size).points, [&] { context.poll(); });
  Array<uint32_t> rows(size);
  std::ranges::iota(rows, 0);
  rows = search.reordered(rows);
  for_query_ranges(context, search, size, [&](uint32_t first, uint32_t last) {
    MatrixOf<Neighbor> found(last - first, k + 1);
    search.nearest(search.points()[first], found.rows(), k + 1, found.data());
    for (uint32_t i = first; i < last; ++i) {
      const Neighbor* neighbor = found[i - first];
      for (size_t j = 0; j < k; ++j, ++neighbor) {
        if (neighbor->index == i) ++neighbor;
        graph.indexes[rows[i]][j] = rows[neighbor->index];
        graph.squared[rows[i]][j] = static_cast<float>(neighbor->squared);
      }
    }
  });
  return graph;
}

}  // namespace pgu
