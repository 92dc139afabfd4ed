#pragma once

#include <functional>
#include <vector>

namespace pgu {

// Returns the value at `position`, and writes the gradient.
using Objective = std::function<double(const std::vector<double>& position, std::vector<double>& gradient)>;

struct Minimum {
  size_t steps = 0;
  bool converged = false;
};

// L-BFGS, for an objective whose second derivatives are about 1. Stops when steps gain at most `tolerance`.
Minimum minimize(const Objective& objective, std::vector<double>& position, double tolerance, size_t steps);

}  // namespace pgu
