#pragma once

#include "fit/structure.h"
#include "rows/sampling.h"

namespace pgu {

// Compares k-means on the rows with k-means on rows that have no clusters: a Gaussian of the same covariance,
// and the same columns shuffled apart. With a sharp bend only the Gaussian counts, since blobs in a row or a
// grid survive shuffling.
Structure judge_structure(const Dataset& data, const Projection& projection, size_t k, bool has_sharp_bend,
                          uint64_t seed);

}  // namespace pgu
