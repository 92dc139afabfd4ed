#pragma once

#include <functional>

#include "base/charge.h"

namespace pgu {

// Returns the value at `position`, and writes the gradient.
using Objective = std::function<double(const Array<double>& position, Array<double>& gradient)>;

struct Minimum {
  size_t steps = 0;
  bool converged = false;
};

// L-BFGS, for an objective whose second derivatives are about 1. Stops when steps gain at most `tolerance`.
Minimum minimize(const Objective& objective, Array<double>& position, double tolerance, size_t steps);

}  // namespace pgu
