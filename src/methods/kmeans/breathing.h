#pragma once

#include "base/random.h"
#include "methods/kmeans/lloyd.h"

namespace pgu {

// Breathing k-means (Fritzke, arXiv 2006.15666): adds centers where the error is highest, lets them settle,
// and removes as many where they are of least use. That moves centers between regions, which Lloyd's steps
// and restarts cannot. Starts from the centers of `lloyd`, and returns the best found within about `passes`
// passes.
template <class T>
struct Solution {
  MatrixOf<T> centers;
  double error;
};

template <class T>
Solution<T> breathe(Lloyd<T>& lloyd, size_t passes, Random& random);

}  // namespace pgu
