#include "neighbors/bands.h"

#include <numeric>

#include "base/polled_sort.h"
#include "neighbors/tuning.h"

namespace pgu {

using namespace neighbor_tuning;

Array<uint32_t> first_rows(size_t count) {
  Array<uint32_t> rows(count);
  std::ranges::iota(rows, 0);
  return rows;
}

Matrix gather_points(const Dataset& data, std::span<const uint32_t> rows) {
  Matrix points(rows.size(), data.width());
  if (rows.empty()) return points;
  Array<uint32_t> order = first_rows(rows.size());
  if (!std::ranges::is_sorted(rows))
    polled_sort(data.context(), order, [&](uint32_t a, uint32_t b) { return rows[a] < rows[b]; });
  for_each_tile(data, {.rows = size_t{rows[order.back()]} + 1}, [&](const Tile& tile) {
    auto at = std::ranges::lower_bound(order, tile.first, {}, [&](uint32_t i) { return rows[i]; });
    for (; at != order.end() && rows[*at] < tile.first + tile.count; ++at)
      points.set_row(*at, tile.points + (rows[*at] - tile.first) * data.width());
  });
  return points;
}

bool exact_search_is_quick(size_t rows, size_t width) {
  // Looking at a product costs about as much as this many coordinates of it.
  constexpr size_t kPairOverhead = 32;
  // However wide they are, the index would take longer to find its directions.
  constexpr size_t kFewRows = 1000;
  return width <= NeighborSearch::kWidestTree || rows <= kFewRows ||
         std::pow(static_cast<double>(rows), 2) * static_cast<double>(width + kPairOverhead) <= kExactWork;
}

Band::Band(const Dataset& data, std::span<const uint32_t> members)
    : search(gather_points(data, members), [&] { data.context().poll(); }),
      rows(search.reordered(Array<uint32_t>(members.begin(), members.end()))) {}

size_t Band::capacity(const Dataset& data) {
  return data.width() <= NeighborSearch::kWidestTree ? data.size() : kBandValues / data.width() + 1;
}

}  // namespace pgu
