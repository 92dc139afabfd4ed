#pragma once

#include "base/context.h"
#include "base/matrix.h"

namespace pgu {

// All eigenvalues of a symmetric matrix, and its leading eigenvectors on request. Eigen's own solver serves
// small matrices. It cannot be cancelled and always finds every vector, so large ones are reduced to
// tridiagonal form in steps that poll, and their vectors come from inverse iteration.
class SymmetricEigen {
 public:
  // Reads the lower triangle.
  SymmetricEigen(Context& context, Matrix matrix);

  // Falling.
  const std::vector<double>& values() const { return values_; }
  // count by size, orthonormal.
  Matrix vectors(size_t count) const;

 private:
  size_t size() const { return matrix_.rows(); }
  void solve_small();
  void reduce();
  void find_tridiagonal_vectors(Matrix& vectors) const;

  Context& context_;
  Matrix matrix_;  // if small, the vectors; otherwise, in row i, the reflection that cleared it
  double scale_ = 1;
  std::vector<double> diagonal_;
  std::vector<double> beside_;  // beside_[i] joins i and i + 1
  std::vector<double> values_;
};

}  // namespace pgu
