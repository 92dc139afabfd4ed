#pragma once

#include <functional>

#include "base/context.h"
#include "rows/canonical_order.h"
#include "rows/pass.h"

namespace pgu {

// All rows of one group.
class RowStore {
 public:
  struct StoredTile {
    size_t first;
    RowBatch& rows;
  };

  RowStore(Context& context, RecordFormat format) : context_(&context), format_(format) {}

  const RecordFormat& format() const { return format_; }
  void add(const double* values, RecordHeader header);
  // Rewrites every row. `change` returns false for one that is to go.
  void reformat(RecordFormat format,
                const std::function<bool(Array<double>& row, RecordHeader header)>& change);

  // Puts the rows in canonical order. More may be added afterwards; the rest of this class needs them sorted.
  void sort();
  size_t rows() const { return rows_.rows(); }
  double weight() const { return weight_; }
  double largest_weight() const { return largest_weight_; }
  bool has_whole_weights() const { return whole_weights_; }
  void scan(Pass pass, const PassSteps<StoredTile>& steps) const;
  // On this thread, so `visit` may add to another store.
  void for_each_row(const std::function<void(const double* values, double weight)>& visit) const;

 private:
  // What one thread holds during one task.
  struct Cursor {
    RowBatch tile;
    std::vector<std::byte> buffer;
    size_t block = SIZE_MAX;
    const std::byte* records = nullptr;  // of that block
  };

  void start_routing();
  void deal_pending();
  void read_tile(size_t first, size_t count, Cursor& cursor) const;
  size_t block_of(size_t row) const;

  Context* context_;
  RecordFormat format_;
  RecordChain rows_;
  std::vector<Bucket> buckets_;     // takes the place of rows_ once a store is large
  std::vector<std::byte> pending_;  // records on their way to the buckets
  size_t pending_rows_ = 0;
  std::vector<size_t> block_starts_;
  size_t recent_bytes_ = 0;
  double weight_ = 0;
  double largest_weight_ = 0;
  bool whole_weights_ = true;
  bool may_route_ = true;
};

}  // namespace pgu
