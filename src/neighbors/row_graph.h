#pragma once

#include "rows/dataset.h"

namespace pgu {

// A row for each distinct row of a dataset, in canonical order: its nearest other rows, nearest first, and
// the squared distances between their points, at most the largest float.
struct RowGraph {
  MatrixOf<uint32_t> indexes;
  MatrixOf<float> squared;
};

// The min(k, size - 1) nearest. Exact on small inputs and in few dimensions; otherwise a few of the true
// neighbors give way to slightly farther rows. The graph depends only on the data and the seed.
RowGraph nearest_rows(const Dataset& data, size_t k, uint64_t seed);
// Always exact, in time that grows with the square of the rows if they are wide.
RowGraph exact_nearest_rows(const Dataset& data, size_t k);

}  // namespace pgu
