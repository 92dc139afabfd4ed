#pragma once

#include "methods/gmm/column_shape.h"

namespace pgu {

// The least variance of a component in each Gaussian coordinate. Without one, a component on equal values
// would have an endless likelihood.
class VarianceFloors {
 public:
  VarianceFloors(const PointSet& sample, const Array<size_t>& gaussians);

  // A narrow component on each value of a grid has more density there than any spread of the rows could give.
  // While the number of components is chosen, floors are high enough to take that gain away.
  void set_choosing(bool choosing) { choosing_ = choosing; }
  // `center` is the component's, or null for a variance that is pooled over components or columns.
  Array<double> at(const double* center) const;

 private:
  struct Column {
    size_t coordinate;
    double least;
    double least_when_choosing;
    std::optional<Tie> tie;
  };

  std::vector<Column> columns_;
  bool choosing_ = false;
};

}  // namespace pgu
