#pragma once

#include "base/context.h"
#include "base/matrix.h"

namespace pgu {

struct LeadingDirections {
  Matrix basis;     // orthonormal rows; zero where the rank runs out
  double captured;  // the sum of the squares of the rows' coordinates in it
};

// About the `count` directions along which the rows reach farthest, by subspace iteration from random sums of
// the rows.
LeadingDirections leading_directions(Context& context, const Matrix& rows, size_t count, int power_steps,
                                     uint64_t seed);

}  // namespace pgu
