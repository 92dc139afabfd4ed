#include "unit/failing_allocator.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace pgu::test {
namespace {

// Relaxed, or ThreadSanitizer would take every allocation for a synchronization and miss races.
constexpr auto kRelaxed = std::memory_order_relaxed;
std::atomic<ptrdiff_t> until_failure = 0;
std::atomic<ptrdiff_t> live = 0;

void* allocate(size_t bytes) noexcept {
  if (until_failure.load(kRelaxed) > 0 && until_failure.fetch_sub(1, kRelaxed) == 1) return nullptr;
  void* memory = std::malloc(bytes == 0 ? 1 : bytes);
  if (memory != nullptr) live.fetch_add(1, kRelaxed);
  return memory;
}

void* allocate_or_throw(size_t bytes) {
  void* memory = allocate(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) noexcept {
  if (memory != nullptr) live.fetch_sub(1, kRelaxed);
  std::free(memory);
}

}  // namespace

FailingAllocation::FailingAllocation(size_t ordinal) { until_failure = static_cast<ptrdiff_t>(ordinal); }

FailingAllocation::~FailingAllocation() { until_failure = 0; }

bool FailingAllocation::happened() const { return until_failure <= 0; }

ptrdiff_t live_allocations() { return live; }

}  // namespace pgu::test

void* operator new(size_t bytes) { return pgu::test::allocate_or_throw(bytes); }
void* operator new[](size_t bytes) { return pgu::test::allocate_or_throw(bytes); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return pgu::test::allocate(bytes); }
void* operator new[](size_t bytes, const std::nothrow_t&) noexcept { return pgu::test::allocate(bytes); }
void operator delete(void* memory) noexcept { pgu::test::release(memory); }
void operator delete[](void* memory) noexcept { pgu::test::release(memory); }
void operator delete(void* memory, size_t) noexcept { pgu::test::release(memory); }
void operator delete[](void* memory, size_t) noexcept { pgu::test::release(memory); }
