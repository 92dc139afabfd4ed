#pragma once

#include "fit/graph/sparse_matrix.h"

namespace pgu {

struct Modes {
  std::vector<double> values;  // rising
  Matrix vectors;              // a row for each, with a mean square of 1 by mass
  bool converged = true;
  Reservation memory;
};

// The `count` lowest solutions of stiffness * x = value * masses * x after the constant one. `stiffness` is
// symmetric and positive semidefinite, with a positive diagonal and rows that sum to 0. `count` is less than
// its size.
Modes smooth_modes(Context& context, const SparseMatrix& stiffness, const std::vector<double>& masses,
                   size_t count, uint64_t seed);

}  // namespace pgu
