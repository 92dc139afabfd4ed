#pragma once

#include "base/bytes.h"
#include "kernels/panels.h"
#include "model/body.h"
#include "rows/dataset.h"

namespace pgu::anomaly {

// The mean and covariance of the innermost rows, found by concentration steps (Rousseeuw and Van Driessen,
// 1999). It tells a row that breaks a correlation, which plain distances miss. Points that are wide or equal
// have none.
class Ellipsoid {
 public:
  Ellipsoid(Context& context, const PointSet& sample);
  Ellipsoid(ByteReader& in, size_t width);
  void write(ByteWriter& out) const;
  size_t bytes() const { return whitening_.size() * sizeof(double); }

  // Mahalanobis's, or 0 without an ellipsoid.
  double squared_distance(const double* point, Scratch& scratch) const;

 private:
  void fit(const PointSet& rows, double least_variance);
  void lay_out();

  Array<double> mean_;
  Array<double> whitening_;  // the inverse of the covariance's Cholesky factor, a lower triangle by rows
  Panels<double> directions_;
};

}  // namespace pgu::anomaly
