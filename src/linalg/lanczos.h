#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "base/matrix.h"

namespace pgu {

struct Eigenpairs {
  Array<double> values;  // falling
  Matrix vectors;        // one in each row
};

struct LanczosPlan {
  // Spectra cannot be cancelled during a restart, whose work grows with the square of the vectors.
  static constexpr size_t kMostCount = 128;

  size_t size;
  size_t count;
  uint64_t seed;
  size_t restarts;
  double tolerance;  // of a residual, relative to its eigenvalue
  size_t least_basis = 0;

  size_t basis() const { return std::max(2 * count + 10, least_basis); }
  // What Spectra allocates.
  double bytes() const { return static_cast<double>(2 * basis() * size * sizeof(double)); }
};

// The largest eigenvalues of a symmetric operator, or nothing if some do not meet the tolerance. It may miss
// copies of a repeated one. `product` should poll.
std::optional<Eigenpairs> run_lanczos(const LanczosPlan& plan,
                                      const std::function<void(const double* in, double* out)>& product);

}  // namespace pgu
