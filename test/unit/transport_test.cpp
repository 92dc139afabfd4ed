// Assignments within bounds on the clusters' sizes, against trying every one.

#include "methods/kmeans/transport.h"

#include <gtest/gtest.h>
#include <ranges>

#include "unit/checks.h"
#include "unit/support.h"

namespace pgu::test {
namespace {

constexpr size_t kRows = 9;
constexpr size_t kCenters = 3;

double least_error(const Matrix& rows, const Matrix& centers, SizeBounds bounds) {
  double least = HUGE_VAL;
  for (size_t choice = 0; choice < 19683; ++choice) {
    std::array<double, kCenters> sizes{};
    double error = 0;
    for (size_t i = 0, rest = choice; i < kRows; ++i, rest /= kCenters) {
      ++sizes[rest % kCenters];
      error += plain_squared_distance(rows[i], centers[rest % kCenters], 2);
    }
    if (std::ranges::min(sizes) >= bounds.least && std::ranges::max(sizes) <= bounds.most)
      least = std::min(least, error);
  }
  return least;
}

TEST(Transport, FindsTheBestAssignmentAndPricesThatGiveIt) {
  Sandbox sandbox;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const PointSet rows{blobs(kRows, 2, 2, seed, 2), Array<double>(kRows, 1)};
    const Matrix centers = gaussian_matrix(kCenters, 2, seed + 100);
    const SizeBounds bounds = std::array<SizeBounds, 4>{{{3, 3}, {2, 4}, {0, 4}, {2, 9}}}[seed % 4];
    const double least = least_error(rows.points, centers, bounds);
    Transport transport(sandbox.context, rows, centers, uniform_values(kCenters, -5, 5, seed), bounds);
    EXPECT_NEAR(transport.error(), least, 1e-9) << seed;
    const Array<double> prices = std::move(transport).rounded().prices;
    double error = 0;
    for (size_t i = 0; i < kRows; ++i) {
      const auto distance = [&](size_t c) { return plain_squared_distance(rows.points[i], centers[c], 2); };
      error += distance(std::ranges::min(std::views::iota(size_t{0}, kCenters), {},
                                         [&](size_t c) { return distance(c) + prices[c]; }));
    }
    EXPECT_NEAR(error, least, 1e-9) << seed;
  }
}

}  // namespace
}  // namespace pgu::test
