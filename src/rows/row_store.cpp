#include "rows/row_store.h"

namespace pgu {
namespace {

constexpr int kRoutingBits = 7;
constexpr size_t kRoutingBytes = kMiB;
constexpr size_t kPendingBytes = 16 * kKiB;
constexpr double kLargestExactWhole = 0x1p53;

// Enough to outweigh merging a result, and few enough that small inputs still make several tasks.
size_t rows_per_task(size_t rows, size_t row_bytes, size_t partial_bytes) {
  constexpr size_t kFewestTasks = 8;
  constexpr size_t kMostRows = 16384;
  const size_t task_bytes = std::clamp(4 * partial_bytes, 4 * kMiB, 16 * kMiB);
  return std::clamp<size_t>(std::min(task_bytes / row_bytes, rows / kFewestTasks), 1, kMostRows);
}

}  // namespace

void RowStore::add(const double* values, RecordHeader header) {
  block_starts_.clear();
  weight_ += header.weight;
  if (header.weight != 1) {
    whole_weights_ &= header.weight < kLargestExactWhole &&
                      static_cast<double>(static_cast<int64_t>(header.weight)) == header.weight;
  }
  const size_t bytes = format_.bytes();
  if (buckets_.empty()) {
    format_.write(rows_.append(context_->pool(), bytes), values, header);
  } else {
    if (pending_rows_ * bytes == pending_.size()) deal_pending();
    format_.write(&pending_[pending_rows_++ * bytes], values, header);
  }
  recent_bytes_ += bytes;
  if (recent_bytes_ < kRoutingBytes) return;
  recent_bytes_ = 0;
  if (std::exchange(may_route_, false)) {
    start_routing();
  } else if (!buckets_.empty()) {
    context_->prepare_pages();
  }
}

// Dealing rows out as they come saves a pass, but needs a block open for each bucket: too many if groups
// abound.
void RowStore::start_routing() {
  const MemoryPool& pool = context_->pool();
  if (pool.limit() < 32 * kMiB || pool.used() > 8 * kRoutingBytes) return;
  const bool is_alone = pool.used() <= 2 * kRoutingBytes;
  pending_.resize(round_up(kPendingBytes, format_.bytes()));
  buckets_ = split_bucket(*context_, format_, {std::exchange(rows_, {}), 0}, kRoutingBits);
  // Full blocks lie on huge pages, which cost far less to fault in. Several groups could not afford them yet.
  if (!is_alone) return;
  for (Bucket& bucket : buckets_) bucket.chain.expect_many();
}

void RowStore::deal_pending() {
  if (pending_rows_ > 0)
    deal_records(context_->pool(), format_, pending_.data(), std::exchange(pending_rows_, 0), buckets_);
}

void RowStore::reformat(RecordFormat format,
                        const std::function<bool(Array<double>&, RecordHeader)>& change) {
  deal_pending();
  RowStore wider(*context_, format);
  buckets_.push_back({std::exchange(rows_, {}), 0});
  for (Bucket& bucket : buckets_) {
    bucket.chain.drain_rows(format_, [&](Array<double>& row, RecordHeader header) {
      context_->poll();
      if (change(row, header)) wider.add(row.data(), header);
    });
  }
  *this = std::move(wider);
}

void RowStore::sort() {
  if (!block_starts_.empty()) return;
  deal_pending();
  if (buckets_.empty()) buckets_.push_back({std::exchange(rows_, {}), 0});
  SortedRows sorted = sort_buckets(*context_, format_, std::exchange(buckets_, {}));
  rows_ = std::move(sorted.chain);
  largest_weight_ = sorted.largest_weight;

  block_starts_.push_back(0);
  for (const auto& block : rows_.blocks())
    block_starts_.push_back(block_starts_.back() + block->size() / format_.bytes());
  if (whole_weights_ && weight_ < kLargestExactWhole) return;
  weight_ = 0;  // Rounded in the order of arrival so far.
  rows_.for_each_block(format_.bytes(), [&](const std::byte* records, size_t count) {
    context_->poll();
    for (size_t i = 0; i < count; ++i) weight_ += RecordFormat::header(records + i * format_.bytes()).weight;
  });
}

size_t RowStore::block_of(size_t row) const {
  return static_cast<size_t>(std::ranges::upper_bound(block_starts_, row) - block_starts_.begin()) - 1;
}

void RowStore::read_tile(size_t first, size_t count, Cursor& cursor) const {
  cursor.tile.resize(count);
  for (size_t block = block_of(first), done = 0; done < count; ++block) {
    const size_t taken = std::min(count - done, block_starts_[block + 1] - first - done);
    if (std::exchange(cursor.block, block) != block)
      cursor.records = rows_.blocks()[block]->peek(cursor.buffer);
    cursor.tile.fill(done, format_, cursor.records + (first + done - block_starts_[block]) * format_.bytes(),
                     taken);
    done += taken;
  }
}

void RowStore::for_each_row(const std::function<void(const double*, double)>& visit) const {
  RowBatch rows(format_.width);
  rows_.for_each_block(format_.bytes(), [&](const std::byte* records, size_t count) {
    context_->poll();
    rows.resize(count);
    rows.fill(0, format_, records, count);
    for (size_t i = 0; i < count; ++i) visit(rows.values[i], rows.weights[i]);
  });
}

void RowStore::scan(Pass pass, const PassSteps<StoredTile>& steps) const {
  const size_t row_bytes = (format_.width + 2) * sizeof(double);
  pass.rows = std::min(pass.rows, rows());
  if (pass.tile_rows == 0)
    pass.tile_rows =
        tile_rows_for(pass.work_per_row, std::clamp<size_t>(round_up(16 * kKiB / row_bytes, 32), 32, 256));
  const size_t task_rows =
      round_up(rows_per_task(pass.rows, row_bytes, pass.partial_bytes), round_up(256, pass.tile_rows));
  pass.partial_bytes += 3 * std::min(pass.tile_rows, pass.rows) * row_bytes;
  pass.work_per_row += 10.0 * static_cast<double>(format_.width + 2);
  std::vector<Cursor> cursors(pass.rows <= task_rows ? 1 : context_->threads(), {RowBatch(format_.width)});
  const auto visit = [&](size_t slot, RowRange range) {
    Cursor& cursor = cursors[Workers::current_thread()];
    if (range.starts_task) cursor.block = SIZE_MAX;  // It may have been evicted since the last task.
    read_tile(range.first, range.count, cursor);
    steps.visit(slot, {range.first, cursor.tile});
  };
  run_pass(*context_, pass, task_rows, {std::cref(steps.prepare), std::cref(visit), std::cref(steps.finish)});
}

}  // namespace pgu
