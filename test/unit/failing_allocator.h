#pragma once

#include <cstddef>

// The test program replaces operator new, so that tests can make it fail and see leaks without a sanitizer.
namespace pgu::test {

// Makes one allocation throw, counting from 1 over all threads, unless this is destroyed first.
class FailingAllocation {
 public:
  explicit FailingAllocation(size_t ordinal);
  FailingAllocation(const FailingAllocation&) = delete;
  FailingAllocation& operator=(const FailingAllocation&) = delete;
  ~FailingAllocation();

  bool happened() const;
};

// Allocations that have not been freed.
ptrdiff_t live_allocations();

}  // namespace pgu::test
