#pragma once

#include "linalg/sparse_matrix.h"

namespace pgu {

struct Modes {
  Array<double> values;  // rising
  Matrix vectors;        // a row for each, with a mean square of 1 by mass
  bool converged = true;
};

// The `count` lowest solutions of stiffness * x = value * masses * x after the constant one. `stiffness` is
// symmetric and positive semidefinite, with a positive diagonal and rows that sum to 0. `count` is less than
// its size.
Modes smooth_modes(Context& context, const SparseMatrix& stiffness, const Array<double>& masses, size_t count,
                   uint64_t seed);

}  // namespace pgu
