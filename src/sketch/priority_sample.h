#pragma once

#include "base/context.h"
#include "features/layout.h"
#include "features/slot_stats.h"
#include "rows/records.h"

namespace pgu {

// A bounded sample of raw rows by priority sampling (Duffield, Lund and Thorup, 2007). A row's chance grows
// with its weight and its distance from the mean, and a row that stays has its header divided by that chance.
// Sums over the sample are therefore unbiased whatever the order of the rows, and however often samples are
// merged. The draws are stratified over a grid, which takes most of the noise out of few dimensions.
class PrioritySample {
 public:
  static constexpr size_t kDefaultRows = 50000;
  static constexpr size_t kMaxBytes = 16 * kMiB;

  PrioritySample(Context& context, RecordFormat format, size_t capacity, uint64_t seed)
      : context_(&context), format_(format), capacity_(capacity), seed_(seed) {}

  const RecordFormat& format() const { return format_; }
  size_t rows() const { return chain_.rows(); }
  size_t capacity() const { return capacity_; }
  void set_capacity(size_t capacity) { capacity_ = capacity; }
  // Some row has been dropped.
  bool thinned() const { return thinned_; }
  void mark_thinned() { thinned_ = true; }

  // `stats` include these rows.
  void add(const Layout& layout, const SlotStats& stats, const RowBatch& rows);
  void reformat(RecordFormat format, const Conversion& conversion);
  // Drops rows down to the capacity.
  void thin(const Layout& layout, const SlotStats& stats);
  // Calls visit(rows) with each batch.
  void for_each_batch(const std::function<void(RowBatch&)>& visit) const;

  // Scales the headers to sum to `total`.
  void write(ByteWriter& out, RecordHeader total) const;
  static PrioritySample read(Context& context, const Layout& layout, ByteReader& in);

 private:
  size_t most_rows() const { return std::min(capacity_, kMaxBytes / format_.bytes()); }
  size_t sequences() const { return draws_->size() / sizeof(uint32_t); }
  void restart_draws(const SlotStats& stats);
  void keep(const RowBatch& rows, const double* sizes, const double* priorities, double threshold);

  Context* context_;
  RecordFormat format_;
  size_t capacity_;
  uint64_t seed_;
  std::unique_ptr<Block> draws_;  // the last draw of each sequence; made when rows are first dropped
  double threshold_ = 0;
  bool thinned_ = false;
  RecordChain chain_;
};

}  // namespace pgu
