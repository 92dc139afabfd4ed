#include "base/memory.h"

#include <bit>
#include <cstdlib>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/error.h"
#include "base/matrix.h"

namespace pgu {
namespace {

constexpr size_t kBlockOverhead = sizeof(Block) + 40;
constexpr size_t kTrimAfterBytes = 16 * kMiB;

bool fits_slab(size_t bytes) { return bytes <= Slabs::kPieceBytes && bytes > Slabs::kPieceBytes / 8 * 7; }

// Few distinct lengths, so that freed extents are used again.
size_t extent_length(size_t bytes) { return round_up(bytes, std::max<size_t>(std::bit_floor(bytes) / 8, 8)); }

// glibc keeps freed memory in the process, where it would count against the limit twice.
void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace

void charge(MemoryPool& pool, double bytes, const char* what) {
  pool.claim(bytes, what != nullptr ? what : pool.purpose_);
  if (pool.holds_ == 0) pool.evict_for(static_cast<size_t>(bytes), false);
}

void refund(MemoryPool& pool, size_t bytes) noexcept {
  pool.used_ -= bytes;
  pool.freed_since_trim_ += bytes;
}

Block::Block(MemoryPool& pool, size_t capacity) : pool_(pool), capacity_(capacity) {
  pool_.allocate(*this, capacity);
  pool_.used_ += kBlockOverhead;
  pool_.enqueue(*this);
}

Block::~Block() {
  if (data_ != nullptr) {
    pool_.dequeue(*this);
    pool_.deallocate(*this);
  }
  pool_.free_extent(*this);
  pool_.used_ -= kBlockOverhead;
}

const std::byte* Block::peek(std::vector<std::byte>& buffer) const {
  if (data_ != nullptr) return data_;
  if (buffer.size() < size_) buffer.resize(size_);
  pool_.host_.read_spill(extent_, buffer.data(), size_);
  return buffer.data();
}

void Block::seal() {
  capacity_ = size_;
  const bool queued = data_ != nullptr && pins_ == 0;
  if (queued) pool_.dequeue(*this);
  sealed_ = true;
  if (queued) pool_.enqueue(*this);
}

Pin::Pin(Block& block, Access access) : block_(&block) {
  if (block.data_ == nullptr) {
    block.pool_.load(block);
  } else if (block.pins_ == 0) {
    block.pool_.dequeue(block);
  }
  ++block.pins_;
  if (access == kWrite) block.pool_.free_extent(block);
}

Pin::~Pin() {
  if (block_ != nullptr && --block_->pins_ == 0) block_->pool_.enqueue(*block_);
}

MemoryPool::~MemoryPool() {
  if (freed_since_trim_ > kTrimAfterBytes) trim_heap();
}

size_t MemoryPool::available() const {
  const size_t most = limit_ + kWorkingMargin;
  return most - std::min(most, used_ - evictable_);
}

void MemoryPool::claim(double bytes, const char* what) {
  if (bytes > static_cast<double>(available())) {
    const double needed = std::ceil((static_cast<double>(used_ - evictable_) + bytes) / kMiB);
    throw Error(Fault::kMemorySetting,
                formatted("not enough memory for {}: {} MB are needed, pg_unsupervised.work_mem is {} MB",
                          what, needed, limit_ / kMiB),
                "Raise pg_unsupervised.work_mem, or ask for fewer clusters, components or \"landmarks\".");
  }
  used_ += static_cast<size_t>(bytes);
}

// On failure, it gives the claim back.
void MemoryPool::evict_for(size_t claimed, bool from_slab) {
  const auto held = [&] {
    const size_t idle = slabs_.idle_bytes();
    return used_ + idle - (from_slab ? std::min(idle, Slabs::kPieceBytes) : 0);
  };
  try {
    // Some blocks stay whatever is reserved; otherwise every row added would be written out alone.
    const size_t kept = std::min(limit_ / 2, 4 * kMiB);
    while (held() > limit_) {
      if (held() > used_ && evictable_ + slabs_.idle_bytes() > kept) {
        slabs_.release_one_idle();
      } else if (evictable_ > kept) {
        // Passes go through blocks in order, so the one just used is the last to be needed again.
        evict(queues_[1].newest != nullptr ? *queues_[1].newest : *queues_[0].oldest);
      } else {
        break;
      }
    }
  } catch (...) {
    used_ -= claimed;
    throw;
  }
  if (freed_since_trim_ > kTrimAfterBytes && held() + freed_since_trim_ > limit_ + kTrimAfterBytes) {
    trim_heap();
    freed_since_trim_ = 0;
  }
}

void MemoryPool::allocate(Block& block, size_t bytes) {
  const bool from_slab = fits_slab(bytes);
  const size_t allocated = from_slab ? Slabs::kPieceBytes : bytes;
  // The heap is likely to serve a block from what it was just given back.
  if (!from_slab) freed_since_trim_ -= std::min<size_t>(freed_since_trim_, bytes);
  claim(static_cast<double>(allocated), "the rows in use");
  evict_for(allocated, from_slab);
  try {
    block.data_ = from_slab ? slabs_.take() : new std::byte[bytes];
  } catch (...) {
    used_ -= allocated;
    throw;
  }
  block.allocated_ = allocated;
}

void MemoryPool::deallocate(Block& block) noexcept {
  if (fits_slab(block.allocated_)) {
    slabs_.give_back(block.data_);
  } else {
    delete[] block.data_;
    freed_since_trim_ += block.allocated_;
  }
  used_ -= block.allocated_;
  block.data_ = nullptr;
}

void MemoryPool::enqueue(Block& block) noexcept {
  Queue& queue = queues_[block.sealed_ ? 1 : 0];
  block.previous_ = queue.newest;
  block.next_ = nullptr;
  (queue.newest != nullptr ? queue.newest->next_ : queue.oldest) = &block;
  queue.newest = &block;
  evictable_ += block.allocated_;
}

void MemoryPool::dequeue(Block& block) noexcept {
  Queue& queue = queues_[block.sealed_ ? 1 : 0];
  (block.previous_ != nullptr ? block.previous_->next_ : queue.oldest) = block.next_;
  (block.next_ != nullptr ? block.next_->previous_ : queue.newest) = block.previous_;
  evictable_ -= block.allocated_;
}

void MemoryPool::evict(Block& block) {
  if (block.extent_ == Block::kNoExtent) {
    const size_t length = extent_length(block.size_);
    std::vector<uint64_t>& reusable = free_extents_[length];
    const uint64_t extent = reusable.empty() ? file_end_ : reusable.back();
    host_.write_spill(extent, block.data_, block.size_);
    if (reusable.empty()) {
      file_end_ += length;
    } else {
      reusable.pop_back();
    }
    block.extent_ = extent;
    ++extents_in_use_;
  }
  block.seal();
  dequeue(block);
  deallocate(block);
}

void MemoryPool::load(Block& block) {
  allocate(block, block.size_);
  try {
    host_.read_spill(block.extent_, block.data_, block.size_);
  } catch (...) {
    deallocate(block);
    throw;
  }
}

void MemoryPool::free_extent(Block& block) noexcept {
  const uint64_t extent = std::exchange(block.extent_, Block::kNoExtent);
  if (extent == Block::kNoExtent) return;
  if (--extents_in_use_ == 0) {
    free_extents_.clear();
    file_end_ = 0;
    return;
  }
  try {
    free_extents_[extent_length(block.size_)].push_back(extent);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // The extent then lies unused until the file is closed.
  }
}

}  // namespace pgu
