#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "base/charge.h"
#include "base/host.h"
#include "base/slabs.h"

// One budget for all fits of a query. Blocks move to the temporary file to make room; what containers charge
// cannot. Helper threads may charge, and use the bytes of a pinned block and Block::peek, and nothing else
// here.
namespace pgu {

// Bytes that live in memory or in the temporary file. Any use of the pool may evict a block that is not
// pinned.
class Block {
 public:
  Block(MemoryPool& pool, size_t capacity);
  Block(Block&&) = delete;
  ~Block();

  size_t size() const { return size_; }
  // Valid while pinned.
  std::byte* data() const { return data_; }
  // The bytes where they are, or else a copy in `buffer`. On any thread, while the pool is not used.
  const std::byte* peek(std::vector<std::byte>& buffer) const;
  // Room for more bytes at the end, or null: eviction leaves a block no room.
  std::byte* extend(size_t bytes) {
    if (capacity_ - size_ < bytes) return nullptr;
    return data_ + std::exchange(size_, size_ + bytes);
  }
  // Only while the file has no copy, as after pinning for writing.
  void shrink(size_t size) { size_ = size; }
  // No more will be appended, so this block is evicted before those that are still filling.
  void seal();

 private:
  friend class MemoryPool;
  friend class Pin;
  static constexpr uint64_t kNoExtent = ~uint64_t{0};

  MemoryPool& pool_;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_;
  size_t allocated_ = 0;
  uint64_t extent_ = kNoExtent;  // where the file has a current copy
  Block* previous_ = nullptr;
  Block* next_ = nullptr;
  uint32_t pins_ = 0;
  bool sealed_ = false;
};

// Keeps a block in memory.
class Pin {
 public:
  enum Access { kRead, kWrite };

  explicit Pin(Block& block, Access access = kRead);
  Pin(Pin&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
  Pin& operator=(Pin&&) = delete;
  ~Pin();

  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(block_->data_);
  }

 private:
  Block* block_;
};

class MemoryPool {
 public:
  // What cannot spill may pass the limit by this much, so that a small limit means more spilling, not
  // refusal.
  static constexpr size_t kWorkingMargin = 40 * kMiB;

  MemoryPool(Host& host, size_t limit) : host_(host), limit_(limit) {}
  MemoryPool(MemoryPool&&) = delete;
  ~MemoryPool();

  size_t limit() const { return limit_; }
  void set_limit(size_t limit) { limit_ = limit; }
  size_t used() const { return used_; }
  // How much more could be reserved.
  size_t available() const;
  // For the error if the budget runs out.
  void set_purpose(const char* purpose) { purpose_ = purpose; }
  // Evicts ahead of charges that tasks will make.
  void make_room(size_t bytes) { const Reservation room(*this, static_cast<double>(bytes)); }

  // While one lives, a charge evicts nothing: tasks read blocks without pinning them.
  class Hold {
   public:
    explicit Hold(MemoryPool& pool) : pool_(pool) { ++pool_.holds_; }
    Hold(Hold&&) = delete;
    ~Hold() { --pool_.holds_; }

   private:
    MemoryPool& pool_;
  };

  // See Slabs::upcoming. Empty near the limit.
  std::span<std::byte> upcoming_pages() {
    return used_ + 2 * Slabs::kAheadBytes < limit_ ? slabs_.upcoming() : std::span<std::byte>();
  }

 private:
  friend class Block;
  friend class Pin;
  friend void charge(MemoryPool& pool, double bytes, const char* what);
  friend void refund(MemoryPool& pool, size_t bytes) noexcept;

  struct Queue {
    Block* oldest = nullptr;
    Block* newest = nullptr;
  };

  void claim(double bytes, const char* what);
  void evict_for(size_t claimed, bool from_slab);
  void allocate(Block& block, size_t bytes);
  void deallocate(Block& block) noexcept;
  void enqueue(Block& block) noexcept;
  void dequeue(Block& block) noexcept;
  void evict(Block& block);
  void load(Block& block);
  void free_extent(Block& block) noexcept;

  Host& host_;
  size_t limit_;
  std::atomic<size_t> used_ = 0;
  size_t evictable_ = 0;
  std::atomic<size_t> freed_since_trim_ = 0;
  std::atomic<int> holds_ = 0;
  const char* purpose_ = "reading rows";
  Slabs slabs_;
  std::array<Queue, 2> queues_;  // by Block::sealed_
  uint64_t file_end_ = 0;
  size_t extents_in_use_ = 0;
  std::map<size_t, std::vector<uint64_t>> free_extents_;  // by length
};

}  // namespace pgu
