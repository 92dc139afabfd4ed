#include "methods/kmeans/regions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>

#include "kernels/nearest_center.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

struct Region {
  Array<uint32_t> rows;
  double error = 0;
  size_t k = 1;
};

std::vector<Region> cut_into_regions(Context& context, const PointSet& sample, size_t rows, size_t count,
                                     Random& random) {
  PointSet pilot{Matrix(0, sample.width())};
  const size_t step = std::max<size_t>(rows / (kRowsPerRegion * count), 1);
  for (size_t i = 0; i < rows; i += step) {
    pilot.points.append(sample.points[i]);
    pilot.weights.push_back(sample.weights[i]);
  }
  const NearestCenter nearest(
      search_centers(context, pilot,
                     {.k = count, .breathes = false, .tolerance = 1e-3, .steps = kSettlingSteps}, random)
          .centers);
  std::vector<Region> regions(nearest.centers().rows());
  NearestCenter::Scratch scratch;
  std::array<uint32_t, 256> labels{};
  std::array<double, 256> squared{};
  for (size_t first = 0; first < rows; first += labels.size()) {
    context.poll();
    const size_t taken = std::min(labels.size(), rows - first);
    nearest.find_all(sample.points[first], taken, labels.data(), squared.data(), scratch);
    for (size_t i = 0; i < taken; ++i) {
      regions[labels[i]].rows.push_back(static_cast<uint32_t>(first + i));
      regions[labels[i]].error += sample.weights[first + i] * squared[i];
    }
  }
  std::erase_if(regions, [](const Region& region) { return region.rows.empty(); });
  return regions;
}

// In d dimensions a region's error falls as k^(-2/d). Each center goes where it gains most.
void share_out(std::vector<Region>& regions, size_t k, size_t width) {
  const double power = -1 - 2 / static_cast<double>(std::min(width, kMostRegionDimensions));
  std::priority_queue<std::pair<double, size_t>> gains;
  const auto offer = [&](size_t r) {
    if (regions[r].k < regions[r].rows.size())
      gains.emplace(regions[r].error * std::pow(static_cast<double>(regions[r].k) + 0.5, power), r);
  };
  for (size_t r = 0; r < regions.size(); ++r) offer(r);
  for (size_t given = regions.size(); given < k && !gains.empty(); ++given) {
    const size_t r = gains.top().second;
    gains.pop();
    ++regions[r].k;
    offer(r);
  }
}

}  // namespace

Matrix search_by_region(Context& context, const PointSet& sample, size_t rows, const SearchPlan& plan,
                        Random& random) {
  std::vector<Region> regions =
      cut_into_regions(context, sample, rows, divide_up(plan.k, kCentersPerRegion), random);
  share_out(regions, plan.k, sample.width());
  std::ranges::stable_sort(regions, std::greater(), &Region::k);
  std::vector<Matrix> found(regions.size());
  const uint64_t seed = random.bits();
  context.pool().make_room(2 * context.threads() * regions.front().rows.size() * (sample.width() + 16) *
                           sizeof(double));
  context.parallel_for(regions.size(), static_cast<double>(rows * plan.k), [&](size_t r, size_t) {
    context.set_progress(static_cast<double>(r) / static_cast<double>(regions.size()));
    PointSet own{Matrix(0, sample.width())};
    own.points.reserve_rows(regions[r].rows.size());
    for (const uint32_t row : regions[r].rows) {
      own.points.append(sample.points[row]);
      own.weights.push_back(sample.weights[row]);
    }
    Random draws(seed + r);
    const SearchPlan part{.k = regions[r].k,
                          .breathes = plan.breathes,
                          .tolerance = 1e-3,
                          .steps = kSettlingSteps,
                          .is_region = true};
    found[r] = search_centers(context, own, part, draws).centers;
  });
  Matrix centers(0, sample.width());
  for (const Matrix& part : found) {
    for (size_t c = 0; c < part.rows(); ++c) centers.append(part[c]);
  }
  return centers;
}

}  // namespace pgu
