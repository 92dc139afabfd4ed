#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>

#include "base/charge.h"

namespace pgu {

// Union-find. The root of a set is its least member.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parents_(size), count_(size) { std::ranges::iota(parents_, 0); }

  size_t count() const { return count_; }
  uint32_t root(uint32_t member) {
    for (; parents_[member] != member; member = parents_[member])
      parents_[member] = parents_[parents_[member]];
    return member;
  }
  // False if they were one set already.
  bool join(uint32_t a, uint32_t b) {
    a = root(a);
    b = root(b);
    if (a == b) return false;
    parents_[std::max(a, b)] = std::min(a, b);
    --count_;
    return true;
  }

 private:
  Array<uint32_t> parents_;
  size_t count_;
};

}  // namespace pgu
