#pragma once

#include "base/context.h"
#include "base/matrix.h"

namespace pgu {

// The eigenvalues of a symmetric matrix, and its leading eigenvectors on request. Eigen's own solver serves
// small matrices. It cannot be cancelled and always finds every vector, so large ones are reduced to
// tridiagonal form in steps that poll, and their vectors come from inverse iteration. Where only a few are
// wanted, Lanczos iteration is tried first.
class SymmetricEigen {
 public:
  // Reads the lower triangle. Values and vectors past the first `wanted` may be left out.
  SymmetricEigen(Context& context, Matrix matrix, size_t wanted = SIZE_MAX);

  // Falling.
  const Array<double>& values() const { return values_; }
  // count by size, orthonormal.
  Matrix vectors(size_t count) const;

 private:
  size_t size() const { return matrix_.columns(); }
  void solve_small();
  bool solve_leading(size_t count);
  void reduce();
  void find_tridiagonal_vectors(Matrix& vectors) const;

  Context& context_;
  Matrix matrix_;  // the vectors; or, if reduced, in row i the reflection that cleared it
  double scale_ = 1;
  Array<double> diagonal_;
  Array<double> beside_;  // beside_[i] joins i and i + 1
  Array<double> values_;
};

}  // namespace pgu
