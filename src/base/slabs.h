#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/product_limits.h"

namespace pgu {

// Hands out equal pieces of huge pages. Faulting ordinary pages in would cost more than storing the rows.
class Slabs {
 public:
  static constexpr size_t kPieceBytes = 64 * kKiB;
  static constexpr size_t kAheadBytes = 4 * kMiB;

  Slabs() = default;
  Slabs(Slabs&&) = delete;
  ~Slabs();

  std::byte* take();
  void give_back(std::byte* piece) noexcept { idle_.push_back(piece); }
  // Memory that was given back and that the process still holds.
  size_t idle_bytes() const { return idle_.size() * kPieceBytes; }
  void release_one_idle() noexcept;
  // The pages of the next pieces that no call has given yet.
  std::span<std::byte> upcoming();
  // On any thread. The content does not change.
  static void fault_in(std::span<std::byte> pages) noexcept;

 private:
  void grow();

  std::vector<void*> mappings_;
  std::vector<std::byte*> idle_;
  std::vector<std::byte*> untouched_;
  std::span<std::byte> unprepared_;  // the end of the newest slab
};

}  // namespace pgu
