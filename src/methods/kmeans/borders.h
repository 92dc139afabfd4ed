#pragma once

#include "rows/dataset.h"

namespace pgu {

// All rows in brief, for a flow between clusters that starts near its solution. The rows that are closest to
// choosing another cluster are there as they are, and a few stand for all the others.
struct Borders {
  PointSet rows;
  Array<size_t> watched;  // rising
  Array<double> loads;    // the weight in each cluster
};

// What earlier looks at the rows have found. Prices can overshoot rows that were at no border, so the rows
// that have changed cluster since then are kept as they are too, and watched from then on.
struct Hindsight {
  Array<double> prices;
  Array<size_t> watched;
};

Borders find_borders(const Dataset& data, const Matrix& centers, const Array<double>& prices,
                     const Hindsight& earlier = {});

}  // namespace pgu
