#pragma once

#include <map>

#include "base/charge.h"
#include "features/categories.h"

namespace pgu {

// Takes raw rows from one layout to another of the same table: a block's width has become known, a column is
// left out, or a sketch of an earlier reading meets a later one.
class Conversion {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  // `values` are those seen under `from`.
  Conversion(const Layout& from, const Categories& values, const Layout& to);

  const Categories& categories() const { return categories_; }
  size_t slots() const { return slots_.size(); }
  // The slot that this one copies. If there is none, sums over earlier rows take it to have held fill(),
  // after any log.
  size_t source(size_t slot) const { return slots_[slot].clock_part == kNone ? slots_[slot].source : kNone; }
  double fill(size_t slot) const {
    return slots_[slot].logged ? std::asinh(slots_[slot].fill) : slots_[slot].fill;
  }
  // The new code of a category's value.
  double code(size_t slot, double old_code) const;
  // Some slot follows from the rows, but not from their sums.
  bool needs_rows() const;

  // Values past the old layout's slots stay at the end.
  void apply(Array<double>& row) const;

 private:
  struct Slot {
    size_t source = kNone;
    size_t clock_part = kNone;
    double fill = kMissing;
    bool logged = false;
    std::map<double, double> codes;
  };

  size_t old_slots_;
  std::vector<Slot> slots_;
  Categories categories_;
};

}  // namespace pgu
