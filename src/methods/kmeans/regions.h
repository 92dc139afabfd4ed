#pragma once

#include "methods/kmeans/search.h"

namespace pgu {

// A start for many centers. It cuts the first `rows` points into regions of a few dozen centers, and searches
// each on its own, which costs a small share of one search for all.
Matrix search_by_region(Context& context, const PointSet& sample, size_t rows, const SearchPlan& plan,
                        Random& random);

}  // namespace pgu
