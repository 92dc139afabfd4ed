#include "neighbors/fuzzy_graph.h"

#include <numeric>

#include "unit/checks.h"

namespace pgu::test {
namespace {

RowGraph plain_graph(const Matrix& points, size_t k) {
  RowGraph graph{{points.rows(), k}, {points.rows(), k}};
  for (uint32_t i = 0; i < points.rows(); ++i) {
    std::vector<std::pair<double, uint32_t>> others;
    for (uint32_t j = 0; j < points.rows(); ++j) {
      if (j != i) others.emplace_back(plain_squared_distance(points[i], points[j], points.columns()), j);
    }
    std::ranges::sort(others);
    for (size_t a = 0; a < k; ++a) {
      graph.squared[i][a] = static_cast<float>(others[a].first);
      graph.indexes[i][a] = others[a].second;
    }
  }
  return graph;
}

std::vector<float> memberships(std::vector<float> squared, Metric metric = Metric::kEuclidean) {
  to_memberships(squared, metric);
  return squared;
}

TEST(FuzzyGraph, MembershipsFallOffFromTheNearestAndSumToALogarithm) {
  // 1 + x + x * x = log2(4) at the golden ratio.
  const std::vector<double> expected = {1, 0.618034, 0.381966};
  EXPECT_TRUE(all_close(memberships({4, 9, 16}), expected, 2e-3));
  EXPECT_TRUE(all_close(memberships({4e30F, 9e30F, 16e30F}), expected, 2e-3));
  EXPECT_TRUE(all_close(memberships({0.2F, 0.3F, 0.4F}, Metric::kCosine), expected, 2e-3));
}

TEST(FuzzyGraph, TiesAndEqualPointsHaveFullWeight) {
  EXPECT_EQ(memberships({0, 0, 0}), std::vector<float>(3, 1));
  EXPECT_EQ(memberships({5}), std::vector<float>(1, 1));
  const std::vector<float> weights = memberships({0, 1, 1, 4});
  EXPECT_TRUE(all_close(weights, std::vector<double>{1, 1, 1, 0}, 1e-6));
  EXPECT_GT(weights.back(), 0);
}

TEST(FuzzyGraph, IsTheFuzzyUnionOfBothDirections) {
  const size_t size = 600;
  for (const size_t k : {0, 1, 15}) {
    RowGraph nearest = plain_graph(blobs(size, 8, 3, 1), k);
    Matrix directed(size, size);
    for (size_t i = 0; i < size; ++i) {
      const std::vector<float> own = memberships({nearest.squared[i], nearest.squared[i] + k});
      for (size_t a = 0; a < k; ++a) directed[i][nearest.indexes[i][a]] = own[a];
    }
    Sandbox sandbox(256 * kMiB, 3);
    const FuzzyGraph graph(sandbox.context, std::move(nearest), Metric::kEuclidean);
    Matrix actual(size, size);
    Matrix expected(size, size);
    size_t links = 0;
    for (size_t i = 0; i < size; ++i) {
      size_t degree = 0;
      graph.for_links(i, [&](uint32_t other, float weight) {
        actual[i][other] += weight;
        ++degree;
      });
      EXPECT_EQ(graph.degree(i), degree);
      links += degree;
      for (size_t j = 0; j < size; ++j) expected[i][j] = 1 - (1 - directed[i][j]) * (1 - directed[j][i]);
    }
    EXPECT_TRUE(all_close(actual, expected, 1e-6));
    EXPECT_EQ(graph.links(), links);
  }
}

}  // namespace
}  // namespace pgu::test
