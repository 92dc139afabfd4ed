#pragma once

#include "kernels/panels.h"
#include "rows/sampling.h"

namespace pgu {

// About the leading principal directions of wide points. Centers differ mostly along these, so the search can
// run on short points and leave only its last steps to the full ones.
class Subspace {
 public:
  Subspace(const Dataset& data, size_t width, const Importance& importance);

  size_t width() const { return basis_.rows(); }
  // Valid while this subspace is.
  Projection projection() const;
  Matrix lift(const Matrix& projected) const;
  // The mean squared distance of a point from the subspace.
  double remainder() const { return remainder_; }

 private:
  Array<double> mean_;
  double scale_ = 1;
  double remainder_ = 0;
  Matrix basis_;
  Panels<float> narrow_basis_;
};

}  // namespace pgu
