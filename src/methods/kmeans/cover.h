#pragma once

#include "rows/dataset.h"

namespace pgu {

// Few centers, starting from these, such that every row is within `radius` of one, in the metric's unit.
Matrix cover_rows(const Dataset& data, Matrix centers, double radius);

}  // namespace pgu
