#include "fit/graph/sparse_matrix.h"

#include <numeric>

namespace pgu {

SparseMatrix::SparseMatrix(Context& context, size_t size, size_t expected_entries) : starts_(size + 1) {
  make_room(context, expected_entries);
}

void SparseMatrix::make_room(Context& context, size_t entries) {
  Reservation memory = context.reserve(
      static_cast<double>(entries * sizeof(Entry) + 2 * size() * sizeof(size_t)), "the neighbor graph");
  entries_.reserve(entries);
  memory_ = std::move(memory);
}

SparseMatrix SparseMatrix::with_equal_rows(Context& context, size_t size, size_t length) {
  SparseMatrix matrix(context, size, size * length);
  matrix.entries_.resize(size * length);
  for (size_t row = 0; row <= size; ++row) matrix.starts_[row] = row * length;
  return matrix;
}

SparseMatrix SparseMatrix::transposed(Context& context) const {
  SparseMatrix result(context, size(), entries());
  result.entries_.resize(entries());
  for (const Entry& entry : entries_) ++result.starts_[entry.column + 1];
  std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
  std::vector<size_t> ends = result.starts_;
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
