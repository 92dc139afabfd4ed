#pragma once

#include "neighbors/frame.h"

namespace pgu {

// For each position of an index, the positions that may be nearest to it. The lists live in blocks, so they
// move to the temporary file when memory is short.
class Shortlists {
 public:
  // Fills the end of a list that is not full.
  static constexpr uint32_t kNone = UINT32_MAX;

  Shortlists(Context& context, size_t width) : context_(&context), width_(width) {}

  size_t width() const { return width_; }
  // Adds the lists of the next `count` positions, which `fill` writes.
  void append(size_t count, const std::function<void(uint32_t* lists)>& fill);

  // Finds the squared distance of each listed pair in the frame, from all coordinates. `rows` has the row at
  // each position. Returns the length of the offset at each position that is part of a pair.
  Array<float> measure(const Dataset& data, const Frame& frame, const Array<uint32_t>& rows);

  using Visit = std::function<void(uint32_t position, std::span<const uint32_t> list, const float* squared)>;
  // Hands over each measured list and frees it; on any thread if `shared`.
  void drain(bool shared, const Visit& visit);

 private:
  struct Wave {
    uint32_t first;
    uint32_t count;
    std::unique_ptr<Block> lists;
    std::unique_ptr<Block> squared;
  };

  size_t size() const { return waves_.empty() ? 0 : waves_.back().first + waves_.back().count; }
  std::unique_ptr<Block> new_block(size_t lists) const;
  // Calls visit(position, list, squared).
  template <class Action>
  void for_each_list(Wave& wave, Pin::Access access, double work_per_entry, const Action& visit);

  Context* context_;
  size_t width_;
  std::vector<Wave> waves_;
};

}  // namespace pgu
