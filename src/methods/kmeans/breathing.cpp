#include "methods/kmeans/breathing.h"

#include <numeric>

#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

// The indexes of `keys`, ascending by key.
Array<uint32_t> order_of(const Array<double>& keys) {
  Array<uint32_t> order(keys.size());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](uint32_t i) { return std::pair(keys[i], i); });
  return order;
}

// Splits the `count` clusters with the highest error, each toward one of its rows, drawn by its error.
template <class T>
void breathe_in(Lloyd<T>& lloyd, size_t count, Random& random) {
  const SearchSpace<T>& space = lloyd.space();
  Array<double> errors(lloyd.k());
  for (size_t i = 0; i < lloyd.rows(); ++i) errors[lloyd.label(i)] += space.weights()[i] * lloyd.nearest(i);
  Array<uint32_t> chosen = order_of(errors);
  chosen.erase(chosen.begin(), chosen.end() - static_cast<ptrdiff_t>(count));

  constexpr double kNotDrawing = std::numeric_limits<double>::infinity();
  Array<double> targets(lloyd.k(), kNotDrawing);
  for (const uint32_t center : chosen) targets[center] = random.uniform() * errors[center];
  Array<T> added(space.width());
  Array<T> kept(space.width());
  for (size_t i = 0; i < lloyd.rows(); ++i) {
    const uint32_t center = lloyd.label(i);
    targets[center] -= space.weights()[i] * lloyd.nearest(i);
    if (targets[center] >= 0) continue;
    targets[center] = kNotDrawing;
    space.copy_point(i, added.data());
    // A remote row starts a cluster of its own. In many dimensions any other row would end up alone, so cut
    // through the center.
    if (lloyd.nearest(i) * lloyd.weight(center) < 4 * errors[center]) {
      for (size_t j = 0; j < added.size(); ++j) {
        const T step = (added[j] - lloyd.centers()[center][j]) / 8;
        added[j] = lloyd.centers()[center][j] + step;
        kept[j] = lloyd.centers()[center][j] - step;
      }
      lloyd.move_center(center, kept.data());
    }
    lloyd.add_center(added.data());
  }
}

template <class T>
size_t nearest_other(const MatrixOf<T>& centers, size_t center) {
  size_t nearest = center;
  double least = std::numeric_limits<double>::infinity();
  for (size_t other = 0; other < centers.rows(); ++other) {
    const double distance = squared_gap(centers[center], centers[other], centers.columns());
    if (other != center && distance < least) {
      least = distance;
      nearest = other;
    }
  }
  return nearest;
}

// Removes the centers whose rows lose least by going to their runner-up. Two close centers both look useless,
// so the neighbor of a removed one is spared.
template <class T>
void breathe_out(Lloyd<T>& lloyd, size_t k) {
  Array<double> uses(lloyd.k());
  for (size_t i = 0; i < lloyd.rows(); ++i)
    uses[lloyd.label(i)] += lloyd.space().weights()[i] * (lloyd.second(i) - lloyd.nearest(i));
  std::vector<bool> doomed(lloyd.k());
  std::vector<bool> spared(lloyd.k());
  size_t left = lloyd.k() - k;
  size_t spared_count = 0;
  for (const uint32_t center : order_of(uses)) {
    if (left == 0) break;
    if (spared[center]) continue;
    lloyd.space().context().poll();
    doomed[center] = true;
    --left;
    const size_t neighbor = nearest_other(lloyd.centers(), center);
    if (spared_count < k && !spared[neighbor]) {
      spared[neighbor] = true;
      ++spared_count;
    }
  }
  lloyd.remove_centers(doomed);
}

}  // namespace

template <class T>
Solution<T> breathe(Lloyd<T>& lloyd, size_t passes, Random& random) {
  const size_t k = lloyd.k();
  // A misplaced center costs about 1/k of the error, so finer gains need not be waited for.
  const double tolerance = 0.01 / static_cast<double>(k + 8);
  const size_t last_pass = lloyd.passes() + passes;
  lloyd.run(tolerance, kSettlingSteps);
  Solution<T> best{lloyd.centers(), lloyd.error()};
  size_t depth =
      std::min({k == 1 ? 0 : k, std::max<size_t>(k / 10, 5), lloyd.rows() - std::min(k, lloyd.rows())});
  while (depth > 0 && best.error > 0 && lloyd.passes() < last_pass) {
    breathe_in(lloyd, depth, random);
    lloyd.run(4 * tolerance, kSettlingSteps);
    breathe_out(lloyd, k);
    lloyd.run(tolerance, kSettlingSteps);
    if (lloyd.error() >= best.error * (1 - 2 * tolerance)) depth = depth * 3 / 4;
    if (lloyd.error() < best.error) best = {lloyd.centers(), lloyd.error()};
  }
  return best;
}

template Solution<float> breathe(Lloyd<float>&, size_t, Random&);
template Solution<double> breathe(Lloyd<double>&, size_t, Random&);

}  // namespace pgu
