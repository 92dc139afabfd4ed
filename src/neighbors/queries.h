#pragma once

#include "base/context.h"
#include "neighbors/neighbor_search.h"

// Many neighbor queries, shared between threads.
namespace pgu {

// Calls run(first, last) on any thread, for fixed ranges that cover `count` queries.
template <class Run>
void for_query_ranges(Context& context, const NeighborSearch& search, size_t count, const Run& run) {
  const size_t step = search.batch() > 1 ? search.batch() : 128;
  context.parallel_for(
      divide_up(count, step), static_cast<double>(count) * search.work_per_query(), [&](size_t task, size_t) {
        context.set_progress(static_cast<double>(task * step) / static_cast<double>(count));
        run(static_cast<uint32_t>(task * step), static_cast<uint32_t>(std::min((task + 1) * step, count)));
      });
}

// Searches with make(index) for each index below `count`, and hands the result to use(index, query).
template <class Make, class Use>
void query_each(Context& context, const NeighborSearch& search, size_t count, const Make& make,
                const Use& use) {
  for_query_ranges(context, search, count, [&](uint32_t first, uint32_t last) {
    std::vector<decltype(make(first))> queries;
    for (; first < last; first += static_cast<uint32_t>(queries.size())) {
      queries.clear();
      for (uint32_t i = first; i < last && queries.size() < search.batch(); ++i) queries.push_back(make(i));
      search.search(std::span(queries));
      for (uint32_t q = 0; q < queries.size(); ++q) use(first + q, queries[q]);
    }
  });
}

}  // namespace pgu
