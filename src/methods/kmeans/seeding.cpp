#include "methods/kmeans/seeding.h"

#include <cmath>
#include <numeric>

#include "kernels/distance.h"

namespace pgu {
namespace {

constexpr size_t kChunkRows = 512;

// Walks the running sum of `count` masses to `target`, and leaves in it what remains. Never stops on a zero.
template <class Mass>
size_t locate(size_t count, double& target, const Mass& mass) {
  size_t last = 0;
  for (size_t i = 0; i < count; ++i) {
    const double here = mass(i);
    if (here <= 0) continue;
    if (target < here) return i;
    target -= here;
    last = i;
  }
  return last;
}

}  // namespace

template <class T>
MatrixOf<T> seed_centers(const SearchSpace<T>& space, size_t rows, size_t k, Random& random) {
  const size_t width = space.width();
  const size_t padded = PanelsView<T>::padded(rows);
  const size_t chunks = divide_up(rows, kChunkRows);
  const size_t trials = 2 + static_cast<size_t>(std::log(static_cast<double>(k)));
  const T* weights = space.weights();
  Array<T> nearest(padded, 0);
  std::fill_n(nearest.begin(), rows, std::numeric_limits<T>::max());
  MatrixOf<T> candidates(trials, width);
  MatrixOf<T> distances(trials, padded);
  Matrix errors(chunks, trials);  // by chunk, so that a draw need not go through every row
  MatrixOf<T> centers(0, width);
  centers.reserve_rows(k);

  double target = random.uniform() * std::accumulate(weights, weights + rows, 0.0);
  space.copy_point(locate(rows, target, [&](size_t i) { return weights[i]; }), candidates[0]);
  for (size_t count = 1;; count = trials) {
    space.context().parallel_for(
        chunks, static_cast<double>(rows * count * (width + 2)), [&](size_t chunk, size_t) {
          const size_t first = chunk * kChunkRows;
          kernels::capped_distances(space.points().slice(first, std::min(kChunkRows, rows - first)),
                                    candidates.data(), count, &nearest[first], weights + first,
                                    distances[0] + first, padded, errors[chunk]);
        });
    size_t best = 0;
    double least = std::numeric_limits<double>::infinity();
    for (size_t trial = 0; trial < count; ++trial) {
      double error = 0;
      for (size_t chunk = 0; chunk < chunks; ++chunk) error += errors[chunk][trial];
      if (error < least) {
        least = error;
        best = trial;
      }
    }
    centers.append(candidates[best]);
    if (centers.rows() == k || least == 0) return centers;

    std::copy_n(distances[best], padded, nearest.begin());
    for (size_t trial = 0; trial < trials; ++trial) {
      target = random.uniform() * least;
      const size_t first =
          kChunkRows * locate(chunks, target, [&](size_t chunk) { return errors[chunk][best]; });
      const size_t offset = locate(std::min(kChunkRows, rows - first), target,
                                   [&](size_t i) { return weights[first + i] * nearest[first + i]; });
      space.copy_point(first + offset, candidates[trial]);
    }
  }
}

template MatrixOf<float> seed_centers(const SearchSpace<float>&, size_t, size_t, Random&);
template MatrixOf<double> seed_centers(const SearchSpace<double>&, size_t, size_t, Random&);

}  // namespace pgu
