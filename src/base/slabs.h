#pragma once

#include <cstddef>
#include <vector>

#include "base/product_limits.h"

namespace pgu {

// Hands out equal pieces of huge pages. Faulting ordinary pages in would cost more than storing the rows.
class Slabs {
 public:
  static constexpr size_t kPieceBytes = 64 * kKiB;

  Slabs() = default;
  Slabs(const Slabs&) = delete;
  Slabs& operator=(const Slabs&) = delete;
  ~Slabs();

  std::byte* take();
  void give_back(std::byte* piece) noexcept { idle_.push_back(piece); }
  // Memory that was given back and that the process still holds.
  size_t idle_bytes() const { return idle_.size() * kPieceBytes; }
  void release_one_idle() noexcept;

 private:
  void grow();

  std::vector<void*> mappings_;
  std::vector<std::byte*> idle_;
  std::vector<std::byte*> untouched_;
};

}  // namespace pgu
