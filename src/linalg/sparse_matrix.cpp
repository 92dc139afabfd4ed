#include "linalg/sparse_matrix.h"

#include <numeric>

namespace pgu {

SparseMatrix SparseMatrix::with_equal_rows(size_t size, size_t length) {
  SparseMatrix matrix(size, size * length);
  matrix.entries_.resize(size * length);
  for (size_t row = 0; row <= size; ++row) matrix.starts_[row] = row * length;
  return matrix;
}

SparseMatrix SparseMatrix::transposed(Context& context) const {
  SparseMatrix result(size(), entries());
  result.entries_.resize(entries());
  for (const Entry& entry : entries_) ++result.starts_[entry.column + 1];
  std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
  Array<size_t> ends = result.starts_;
  for (uint32_t row = 0; row < size(); ++row) {
    context.poll();
    for (const auto& [column, value] : (*this)[row]) result.entries_[ends[column]++] = {row, value};
  }
  return result;
}

DisjointSets SparseMatrix::connected_sets(Context& context) const {
  DisjointSets sets(size());
  for (uint32_t row = 0; row < size(); ++row) {
    context.poll();
    for (const Entry& entry : (*this)[row]) sets.join(row, entry.column);
  }
  return sets;
}

}  // namespace pgu
