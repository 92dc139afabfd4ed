#pragma once

#include <memory>
#include <vector>

#include "base/matrix.h"
#include "base/memory.h"
#include "features/columns.h"

namespace pgu {

// A stored raw row starts with this. `count` is how many input rows it stands for.
struct RecordHeader {
  double weight;
  double count;
};

struct RecordFormat {
  size_t width = 0;
  bool floats = false;

  size_t value_bytes() const { return width * (floats ? sizeof(float) : sizeof(double)); }
  size_t bytes() const { return sizeof(RecordHeader) + round_up(value_bytes(), sizeof(double)); }

  void write(std::byte* record, const double* values, RecordHeader header) const;
  // Copies the values of `count` consecutive records into a count by width matrix.
  void read(const std::byte* records, size_t count, double* out) const;
  static RecordHeader& header(std::byte* record) { return *reinterpret_cast<RecordHeader*>(record); }
  static RecordHeader header(const std::byte* record) {
    return *reinterpret_cast<const RecordHeader*>(record);
  }
  static const std::byte* values(const std::byte* record) { return record + sizeof(RecordHeader); }
};

// Consecutive records, copied out as doubles.
struct RowBatch {
  Matrix values;
  Array<double> weights;
  Array<double> counts;

  explicit RowBatch(size_t width = 0) : values(0, width) {}
  size_t size() const { return weights.size(); }
  void resize(size_t rows);
  void fill(size_t at, const RecordFormat& format, const std::byte* records, size_t count);
};

// Records in blocks that grow with the chain, so that small groups stay small.
class RecordChain {
 public:
  size_t rows() const { return rows_; }
  std::vector<std::unique_ptr<Block>>& blocks() { return blocks_; }
  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }

  // The space is valid until the pool is next used.
  std::byte* append(MemoryPool& pool, size_t record_bytes) {
    std::byte* space = tail_ != nullptr ? tail_->extend(record_bytes) : nullptr;
    if (space == nullptr) space = grow(pool, record_bytes);
    ++rows_;
    // Too many chains fill at once for the hardware to see it coming.
    __builtin_prefetch(space + record_bytes + 64, 1);
    return space;
  }
  // The next block is of full size, where blocks otherwise start small and double.
  void expect_many() { expects_many_ = true; }
  // Moves the other chain's blocks to the end of this one, sealed.
  void splice(RecordChain&& other);
  // Keeps the first `rows` records. The blocks must have just been unpinned after writing.
  void truncate(size_t rows, size_t record_bytes);

  // Calls visit(records, count) for each block.
  template <class Visit>
  void for_each_block(size_t record_bytes, const Visit& visit) const {
    for (const auto& block : blocks_) visit(Pin(*block).data(), block->size() / record_bytes);
  }
  // Likewise, but frees each block after its visit.
  template <class Visit>
  void drain(size_t record_bytes, const Visit& visit) {
    std::vector<std::unique_ptr<Block>> blocks = std::exchange(blocks_, {});
    tail_ = nullptr;
    rows_ = 0;
    for (auto& block : blocks) {
      visit(Pin(*block).data(), block->size() / record_bytes);
      block.reset();
    }
  }
  // Calls visit(values, header) for each record, and frees it.
  template <class Visit>
  void drain_rows(RecordFormat format, const Visit& visit) {
    Array<double> row;
    drain(format.bytes(), [&](const std::byte* records, size_t count) {
      for (size_t i = 0; i < count; ++i, records += format.bytes()) {
        row.resize(format.width);
        format.read(records, 1, row.data());
        visit(row, RecordFormat::header(records));
      }
    });
  }

 private:
  std::byte* grow(MemoryPool& pool, size_t record_bytes);

  std::vector<std::unique_ptr<Block>> blocks_;
  Block* tail_ = nullptr;
  size_t rows_ = 0;
  size_t last_block_rows_ = 0;
  bool expects_many_ = false;
};

}  // namespace pgu
