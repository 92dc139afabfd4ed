#pragma once

#include "base/random.h"
#include "methods/kmeans/search_space.h"

namespace pgu {

// Greedy k-means++ on the first `rows` points: each center is the best of a few, drawn by squared distance.
// Gives fewer than k if there are fewer different points.
template <class T>
MatrixOf<T> seed_centers(const SearchSpace<T>& space, size_t rows, size_t k, Random& random);

}  // namespace pgu
