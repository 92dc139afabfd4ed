#include "neighbors/resolution.h"

#include <algorithm>
#include <ranges>

namespace pgu {
namespace {

constexpr size_t kProbes = 32;
constexpr size_t kLargestClump = 128;
// With fewer, the clumps are the clusters.
constexpr size_t kFewestClumps = 64;
// Of squared distances: a hundred times as far.
constexpr double kClumpGap = 1e4;
// With fewer values in a row, a column is more of a category than a measurement.
constexpr size_t kFewestSteps = 5;
constexpr size_t kEnoughPoints = 2048;

struct ClumpQuery : NeighborQuery {
  const double* weights;
  std::vector<bool>* taken;
  double weight = 0;

  void add(uint32_t index, double /*squared*/) {
    if (!(*taken)[index]) weight += weights[index];
    (*taken)[index] = true;
  }
};

}  // namespace

double clump_distance(Context& context, const NeighborSearch& search) {
  const size_t largest = std::min(kLargestClump, search.size() / kFewestClumps);
  if (largest < 2) return 0;
  Array<double> distances(kProbes);
  Array<Neighbor> found(largest + 1);
  for (size_t probe = 0; probe < kProbes; ++probe) {
    context.poll();
    search.nearest(search.points()[probe * search.size() / kProbes], 1, found.size(), found.data());
    for (size_t i = 1; i < largest; ++i) {
      if (found[i + 1].squared > kClumpGap * found[i].squared)
        distances[probe] = std::sqrt(found[i].squared) * std::sqrt(found[i + 1].squared);
    }
  }
  return median_of(distances);
}

PointSet merge_clumps(Context& context, const NeighborSearch& search, const Array<double>& weights,
                      double squared) {
  PointSet merged{Matrix(0, search.width())};
  std::vector<bool> taken(search.size());
  for (size_t i = 0; i < search.size(); ++i) {
    if (taken[i]) continue;
    context.poll();
    ClumpQuery query{{search.points()[i], squared}, weights.data(), &taken};
    search.search(std::span(&query, 1));
    merged.points.append(search.points()[i]);
    merged.weights.push_back(query.weight);
  }
  return merged;
}

double rounding_step(const Matrix& points, const Array<double>& weights, double noise) {
  const size_t stride = divide_up(points.rows(), kEnoughPoints);
  double longest = 0;
  Array<double> values;
  for (size_t j = 0; j < points.columns(); ++j) {
    values.clear();
    double rows = 0;
    for (size_t i = 0; i < points.rows(); i += stride) {
      values.push_back(points[i][j]);
      rows += weights[i];
    }
    std::ranges::sort(values);
    Array<double> gaps;
    for (const auto [lower, upper] : values | std::views::pairwise) {
      if (std::pow(upper - lower, 2) > noise) gaps.push_back(upper - lower);
    }
    // Rounded values repeat, and most lie one step from the next. A scale may have bent the outer ones
    // closer.
    if (gaps.size() < kFewestSteps || 2 * static_cast<double>(gaps.size()) > rows) continue;
    const double step = median_of(gaps);
    const auto even =
        std::ranges::count_if(gaps, [step](double gap) { return std::abs(gap - step) <= 0.05 * step; });
    if (2 * even > std::ssize(gaps)) longest = std::max(longest, 1.05 * step);
  }
  return longest * longest;
}

}  // namespace pgu
