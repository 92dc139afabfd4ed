#pragma once

#include "neighbors/row_graph.h"
#include "rows/collector.h"

namespace pgu {

// The rows of a window's partition. A fit forgets where its rows came from, but here each needs its own
// answer.
class Partition {
 public:
  Partition(Context& context, size_t size);
  Partition(Partition&&) = delete;
  ~Partition();

  // Calls add(position) for each row, which should hand it to collector() if it has features. It may go
  // through them more than once.
  void read(const std::function<void(size_t position)>& add);
  // As FitReader expects of a group.
  Collector* collector();
  void start(std::shared_ptr<const Layout> layout);
  void skip() {}

  // One of these follows read(), and frees the rows.
  void find_neighbors(size_t k, bool exact, uint64_t seed);
  void find_duplicates(double radius, bool exact, uint64_t seed);

  // Positions, nearest first. Nothing for a row without features.
  std::optional<Array<uint32_t>> neighbors(size_t position) const;
  // From 1, the largest group first. Nothing for a row without a twin.
  std::optional<uint32_t> duplicate_group(size_t position) const;

 private:
  class Rows;
  static constexpr uint32_t kUnread = UINT32_MAX;

  bool match_rows();
  void list_copies();
  void free_rows();
  std::span<const uint32_t> copies_of(uint32_t row) const {
    return std::span(copies_).subspan(copy_starts_[row], copy_starts_[row + 1] - copy_starts_[row]);
  }

  Context& context_;
  size_t size_;
  std::unique_ptr<Rows> rows_;
  std::optional<Dataset> data_;
  size_t position_ = 0;
  uint64_t hash_seed_ = 0;

  Array<uint32_t> row_at_;  // the distinct row at each position
  Array<uint32_t> copies_;  // positions, by distinct row
  Array<uint32_t> copy_starts_;
  size_t k_ = 0;
  MatrixOf<uint32_t> nearest_;
  Array<uint32_t> groups_;  // by distinct row; 0 for none
};

}  // namespace pgu
