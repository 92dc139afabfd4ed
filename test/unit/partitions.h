#pragma once

#include "neighbors/partition.h"
#include "unit/support.h"

// The window functions, on a table.
namespace pgu::test {

inline void read_table(Partition& partition, const Table& table, const ReadOptions& options) {
  partition.read([&](size_t position) {
    if (partition.collector() == nullptr) partition.start(std::make_shared<Layout>(table.source, options));
    add_rows(*partition.collector(), pick_rows(table, {position}));
  });
}

using NeighborLists = std::vector<std::vector<uint32_t>>;

inline NeighborLists neighbor_lists(Context& context, const Table& table, size_t k, bool exact = false,
                                    const ReadOptions& options = {}) {
  Partition partition(context, table.rows());
  read_table(partition, table, options);
  partition.find_neighbors(k, exact, 0);
  NeighborLists lists(table.rows());
  for (size_t i = 0; i < table.rows(); ++i) {
    if (const auto found = partition.neighbors(i)) lists[i].assign(found->begin(), found->end());
  }
  return lists;
}

// 0 stands for NULL.
inline std::vector<uint32_t> duplicate_groups(Context& context, const Table& table, double radius,
                                              const ReadOptions& options = {}) {
  Partition partition(context, table.rows());
  read_table(partition, table, options);
  partition.find_duplicates(radius, false, 0);
  std::vector<uint32_t> groups(table.rows());
  for (size_t i = 0; i < table.rows(); ++i) groups[i] = partition.duplicate_group(i).value_or(0);
  return groups;
}

}  // namespace pgu::test
