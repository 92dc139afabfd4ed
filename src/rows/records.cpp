#include "rows/records.h"

#include <cstring>

#include "kernels/rows.h"

namespace pgu {

void RecordFormat::write(std::byte* record, const double* values, RecordHeader header) const {
  RecordFormat::header(record) = header;
  std::byte* out = record + sizeof(RecordHeader);
  if (floats) {
    if (width % 2 == 1) reinterpret_cast<float*>(out)[width] = 0;
    kernels::narrow(values, width, reinterpret_cast<float*>(out));
  } else {
    std::memcpy(out, values, width * sizeof(double));
  }
}

void RecordFormat::read(const std::byte* records, size_t count, double* out) const {
  if (floats) {
    kernels::gather_rows(reinterpret_cast<const float*>(values(records)), count, width, bytes(), out);
  } else {
    kernels::gather_rows(reinterpret_cast<const double*>(values(records)), count, width, bytes(), out);
  }
}

void RowBatch::resize(size_t rows) {
  values.resize_rows(rows);
  weights.resize(rows);
  counts.resize(rows);
}

void RowBatch::fill(size_t at, const RecordFormat& format, const std::byte* records, size_t count) {
  format.read(records, count, values[at]);
  const size_t stride = format.bytes();
  for (size_t i = 0; i < count; ++i) {
    const RecordHeader header = RecordFormat::header(records + i * stride);
    weights[at + i] = header.weight;
    counts[at + i] = header.count;
  }
}

std::byte* RecordChain::grow(MemoryPool& pool, size_t record_bytes) {
  constexpr size_t kLeastBytes = 512;
  if (tail_ != nullptr) {
    // A tail that was evicted early was too large for the pressure on the budget.
    last_block_rows_ = tail_->size() / record_bytes;
    tail_->seal();
  }
  const size_t least = std::exchange(expects_many_, false) ? Slabs::kPieceBytes : kLeastBytes;
  const size_t bytes = std::clamp(2 * last_block_rows_ * record_bytes, least, Slabs::kPieceBytes);
  blocks_.push_back(std::make_unique<Block>(pool, std::max<size_t>(bytes / record_bytes, 1) * record_bytes));
  tail_ = blocks_.back().get();
  return tail_->extend(record_bytes);
}

void RecordChain::splice(RecordChain&& other) {
  if (tail_ != nullptr) std::exchange(tail_, nullptr)->seal();
  for (auto& block : other.blocks_) {
    block->seal();
    blocks_.push_back(std::move(block));
  }
  rows_ += other.rows_;
  other = RecordChain();
}

void RecordChain::truncate(size_t rows, size_t record_bytes) {
  tail_ = nullptr;
  rows_ = rows;
  size_t kept = 0;
  for (size_t left = rows * record_bytes; left > 0; left -= blocks_[kept++]->size()) {
    if (blocks_[kept]->size() > left) blocks_[kept]->shrink(left);
  }
  blocks_.resize(kept);
}

}  // namespace pgu
