#pragma once

#include <cstddef>

#include "base/charge.h"

namespace pgu {

// Scores each k on an error curve. Splitting rows that have no more clusters in them still lowers the error,
// as a power of k: about k^(-2/d) in d effective dimensions. The score is the logarithm of the error with
// somewhat more than that trend taken out, less a bonus where the curve bends.
class Elbow {
 public:
  // errors[k] is for k clusters, from 1. `hidden_error` is what rounding the values hides; it keeps a grid of
  // values from looking like perfect clusters.
  Elbow(const Array<double>& errors, double hidden_error, double rows, size_t width);

  // Lower is better.
  double score(size_t k) const;
  // The logarithm of the slope before k over the slope after it, or 0.
  double bend(size_t k) const;

 private:
  size_t top() const { return log_variances_.size() - 1; }
  double slope(size_t from, size_t to) const;

  Array<double> log_variances_;
  double rows_;
  double trend_;
};

}  // namespace pgu
