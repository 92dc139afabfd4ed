#pragma once

#include <cstddef>

namespace pgu::kernels {

// Replaces each value with weight * tanh(value), and returns the weighted sum of the slopes of tanh there.
double weighted_tanh(double* values, const double* weights, size_t count);

}  // namespace pgu::kernels
