#pragma once

#include "linalg/sparse_matrix.h"

namespace pgu {

// Solves with a sparse, symmetric, positive semidefinite matrix whose diagonal is raised by a trace. Rows are
// put in breadth-first order, and each is kept from its first entry on. Unlike Eigen's sparse factorizations,
// this one can be cancelled, and knows its memory beforehand.
class SkylineCholesky {
 public:
  SkylineCholesky(Context& context, const SparseMatrix& matrix);

  // In place.
  void solve(double* values) const;

 private:
  size_t size() const { return order_.size(); }
  size_t first_column(size_t row) const { return row + 1 - (starts_[row + 1] - starts_[row]); }
  // Where `column` of `row` is in the factor.
  size_t at(size_t row, size_t column) const { return starts_[row + 1] - 1 - (row - column); }
  void factor_rows(size_t first, size_t last);

  Context& context_;
  Array<uint32_t> order_;
  Array<size_t> starts_;
  Array<double> factor_;  // The diagonal holds reciprocals.
};

}  // namespace pgu
