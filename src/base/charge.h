#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace pgu {

// Containers charge the budget of a fit for what they allocate. Made outside a fit, they charge nothing.

class MemoryPool;

// The pool that containers made on this thread charge, while this object lives.
class Charging {
 public:
  explicit Charging(MemoryPool* pool) : outer_(std::exchange(current_, pool)) {}
  Charging(Charging&&) = delete;
  ~Charging() { current_ = outer_; }

  static MemoryPool* current() { return current_; }

 private:
  static inline thread_local MemoryPool* current_ = nullptr;
  MemoryPool* outer_;
};

// Throws if the budget is spent. `what` completes "not enough memory for ...", and defaults to the phase of
// the fit. Outside tasks, it may evict any block that is not pinned.
void charge(MemoryPool& pool, double bytes, const char* what = nullptr);
void refund(MemoryPool& pool, size_t bytes) noexcept;

// A charge for memory that no Array holds.
class Reservation {
 public:
  Reservation() = default;
  Reservation(MemoryPool& pool, double bytes, const char* what = nullptr) : pool_(&pool) {
    charge(pool, bytes, what);
    bytes_ = static_cast<size_t>(bytes);
  }
  Reservation(Reservation&& other) noexcept : pool_(other.pool_), bytes_(std::exchange(other.bytes_, 0)) {}
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Reservation() {
    if (bytes_ > 0) refund(*pool_, bytes_);
  }

  size_t bytes() const { return bytes_; }

 private:
  MemoryPool* pool_ = nullptr;
  size_t bytes_ = 0;
};

template <class T>
struct ChargingAllocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  ChargingAllocator() = default;
  template <class Other>
  ChargingAllocator(const ChargingAllocator<Other>& other) : pool(other.pool) {}
  ChargingAllocator select_on_container_copy_construction() const { return {}; }
  bool operator==(const ChargingAllocator&) const = default;

  T* allocate(size_t count) {
    if (pool != nullptr) charge(*pool, static_cast<double>(count) * sizeof(T));
    try {
      return std::allocator<T>().allocate(count);
    } catch (...) {
      if (pool != nullptr) refund(*pool, count * sizeof(T));
      throw;
    }
  }
  void deallocate(T* values, size_t count) noexcept {
    std::allocator<T>().deallocate(values, count);
    if (pool != nullptr) refund(*pool, count * sizeof(T));
  }

  MemoryPool* pool = Charging::current();
};

// For whatever grows with the rows, the landmarks or the clusters.
template <class T>
using Array = std::vector<T, ChargingAllocator<T>>;

}  // namespace pgu
