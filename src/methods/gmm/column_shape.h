#pragma once

#include <optional>

#include "rows/sampling.h"

namespace pgu {

bool is_constant(const PointSet& sample, size_t column);

// One value that many rows share amid others that are spread out: zeros among amounts, or the mean that was
// filled in for NULLs.
struct Tie {
  double value;
  double room;  // the distance within which as many other rows lie, or else half of them
};
std::optional<Tie> heaviest_tie(const PointSet& sample, size_t column);

// How many times better a column splits into a few segments than a Gaussian column would: about 1 without
// segments, and never less. It does not depend on units. `rounding` is from rounding_variances.
double multimodality(const PointSet& sample, size_t column, double rounding, size_t most_segments);

}  // namespace pgu
