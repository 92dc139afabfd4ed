#pragma once

#include "kernels/distance.h"

namespace pgu {

// Keeps the distances from points to centers between Lloyd's steps, since most steps leave most centers where
// they were.
template <class T>
class DistanceTable {
 public:
  DistanceTable(size_t rows, size_t width, size_t most_centers);

  size_t most_centers() const { return distances_.depth(); }
  // The caller must then pass every point to nearest_two with the result, which holds until the next call.
  kernels::KeptDistances<T> follow(const MatrixOf<T>& centers);

 private:
  Panels<T> distances_;
  MatrixOf<T> centers_;  // of the last call
  Array<uint32_t> slots_;
  MatrixOf<T> moved_;
  Array<uint32_t> moved_slots_;
};

extern template class DistanceTable<float>;
extern template class DistanceTable<double>;

}  // namespace pgu
