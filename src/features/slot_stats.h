#pragma once

#include "base/bytes.h"
#include "base/matrix.h"
#include "features/conversion.h"

namespace pgu {

// Weighted moments of each slot of raw rows, over the values that are not missing.
class SlotStats {
 public:
  struct Slot {
    double weight = 0;
    double mean = 0;
    double squares = 0;  // about the mean

    double magnitude = 0;  // the largest

    void merge(const Slot& other);
  };

  explicit SlotStats(size_t slots = 0) : slots_(slots) {}

  size_t size() const { return slots_.size(); }
  const Slot& operator[](size_t slot) const { return slots_[slot]; }

  // `rows` is count by size().
  void add(const double* rows, size_t count, const double* weights);
  void merge(const SlotStats& other);
  // `weight` is that of the rows so far.
  void convert(const Conversion& conversion, double weight);

  void write(ByteWriter& out) const;
  static SlotStats read(ByteReader& in, size_t slots);

 private:
  Array<Slot> slots_;
};

}  // namespace pgu
