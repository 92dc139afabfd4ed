#pragma once

#include "neighbors/neighbor_search.h"
#include "rows/dataset.h"

// Exact search among the rows of a dataset, which need not fit in memory: a band of them is held at a time,
// and the others pass by.
namespace pgu {

// Calls visit(tile) on any thread.
template <class Visit>
void for_each_tile(const Dataset& data, Pass pass, const Visit& visit) {
  data.reduce(pass, [] { return 0; }, [&](int, const Tile& tile) { visit(tile); }, [](int) {});
}

// 0, 1, 2, ...
Array<uint32_t> first_rows(size_t count);
// The points of these rows, in this order.
Matrix gather_points(const Dataset& data, std::span<const uint32_t> rows);

// Whether an exact search among this many rows costs too little to be worth avoiding.
bool exact_search_is_quick(size_t rows, size_t width);

struct Band {
  Band(const Dataset& data, std::span<const uint32_t> members);
  // How many rows a band should have at most.
  static size_t capacity(const Dataset& data);

  // For the queries of a pass.
  Pass pass() const { return {.work_per_row = search.work_per_query()}; }

  NeighborSearch search;
  Array<uint32_t> rows;  // of the search's points
};

}  // namespace pgu
