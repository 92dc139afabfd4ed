#pragma once

#include "linalg/sparse_matrix.h"
#include "neighbors/landmarks.h"

namespace pgu {

// A sum of weights reaches `rows` if it is at least this, whichever way its fractions were rounded.
inline double weight_reaching(double rows) { return rows * (1 - 1e-12); }

// On a sample, fewer rows than five landmarks stand for cannot be told from chance.
inline double resolvable_rows(const Landmarks& landmarks, double rows) {
  return std::max(rows, std::round(5 * landmarks.sampled_weight()));
}

// For each landmark, the least squared distance within which there are `rows` rows, its own included.
// With fewer rows in all, the squared distance to the farthest. No point counts for more than `most_each`.
Array<double> core_distances(const Landmarks& landmarks, const Array<double>& weights, double rows,
                             double most_each = HUGE_VAL);

// The same from each landmark's `nearest`. They must hold that many rows.
Array<double> core_distances(const SparseMatrix& nearest, const Array<double>& weights, double rows);

// With fewer distinct points than this, their repeats are all there is to tell a density by.
constexpr size_t kFewPoints = 16;

// How often the median point comes. Default counts grow with it, or else each repeated row would be a
// cluster.
double typical_repeats(const Landmarks& landmarks);

}  // namespace pgu
