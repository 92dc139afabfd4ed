#pragma once

#include "data/sampling.h"

namespace pgu {

// How many times better a column splits into a few lumps than a Gaussian column would: about 1 without lumps,
// and never less. It does not depend on units. `rounding` is from rounding_variances.
double lumpiness(const PointSet& sample, size_t column, double rounding, size_t most_lumps);

}  // namespace pgu
