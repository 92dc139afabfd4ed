// The neighbor graph and the duplicate search, against comparing every pair.

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "base/disjoint_sets.h"
#include "neighbors/bands.h"
#include "sketch/row_collector.h"
#include "unit/checks.h"
#include "unit/partitions.h"

namespace pgu::test {
namespace {

using testing::ElementsAre;

// Just enough rows of these widths to get an index. The wide ones are projected.
constexpr size_t kNarrow = 13;
constexpr size_t kNarrowRows = 9600;
constexpr size_t kWide = 301;
constexpr size_t kWideRows = 3600;

NeighborLists lists_of(const Table& table, size_t k, bool exact = false, const ReadOptions& options = {}) {
  Sandbox sandbox;
  return neighbor_lists(sandbox.context, table, k, exact, options);
}

std::vector<uint32_t> groups_of(const Table& table, double radius) {
  Sandbox sandbox;
  return duplicate_groups(sandbox.context, table, radius);
}

double squared_between(const Matrix& points, size_t a, size_t b) {
  return kernels::squared_distance(points[a], points[b], points.columns());
}

std::vector<double> least_distances(const Matrix& points, size_t row, size_t k) {
  std::vector<double> all;
  for (size_t other = 0; other < points.rows(); ++other) {
    if (other != row) all.push_back(squared_between(points, row, other));
  }
  k = std::min(k, all.size());
  std::ranges::partial_sort(all, all.begin() + k);
  all.resize(k);
  return all;
}

// Over about a hundred rows. Ties count as found.
double recall(const Matrix& points, const NeighborLists& lists, size_t k) {
  double found = 0;
  double wanted = 0;
  for (size_t row = 0; row < points.rows(); row += points.rows() / 100 + 1) {
    const std::vector<double> least = least_distances(points, row, k);
    std::set<uint32_t> others(lists[row].begin(), lists[row].end());
    others.erase(static_cast<uint32_t>(row));
    EXPECT_EQ(others.size(), least.size());
    for (const uint32_t other : others) found += squared_between(points, row, other) <= least.back() ? 1 : 0;
    wanted += static_cast<double>(least.size());
  }
  return found / wanted;
}

double default_recall(const Matrix& points) { return recall(points, lists_of(point_table(points), 10), 10); }

void expect_exact_neighbors(const Matrix& points, size_t k, bool asked) {
  const NeighborLists lists = lists_of(point_table(points), k, asked);
  for (size_t row = 0; row < points.rows(); row += points.rows() / 100 + 1) {
    std::vector<double> distances;
    for (const uint32_t other : lists[row]) distances.push_back(squared_between(points, row, other));
    ASSERT_EQ(distances, least_distances(points, row, k));
    ASSERT_FALSE(std::ranges::contains(lists[row], row));
  }
}

// Clusters in twenty dimensions, turned into many, with a little noise.
Matrix embeddings(size_t rows, size_t width, uint64_t seed) {
  const Matrix latent = blobs(rows, 20, 30, seed, 1);
  const Matrix mapping = gaussian_matrix(width, 20, seed + 1);
  Matrix points = gaussian_matrix(rows, width, seed + 2);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < width; ++j)
      points[i][j] += std::inner_product(latent[i], latent[i + 1], mapping[j], 0.0);
  }
  return points;
}

Table reversed(const Table& table) {
  std::vector<size_t> order(table.rows());
  std::iota(order.rbegin(), order.rend(), 0);
  return pick_rows(table, order);
}

TEST(NearestRows, AreExactOnSmallOrNarrowInputs) {
  for (const size_t rows : {1, 2, 5, 300}) {
    for (const size_t width : {1, 3, 40}) expect_exact_neighbors(gaussian_matrix(rows, width, 1), 7, false);
  }
  expect_exact_neighbors(gaussian_matrix(12000, 3, 1), 7, false);
  for (const double factor : {1e-90, 1e90})
    expect_exact_neighbors(rescaled(gaussian_matrix(200, 20, 1), factor), 7, false);
}

TEST(NearestRows, AreExactAcrossBands) { expect_exact_neighbors(gaussian_matrix(220, 16000, 1), 5, true); }

TEST(NearestRows, EqualRowsComeFirst) {
  const Table table = point_table(matrix_of({{0}, {5}, {0}, {kMissing}, {2}, {0}, {5}}));
  const NeighborLists lists = lists_of(table, 3);
  EXPECT_THAT(lists[0], ElementsAre(2, 5, 4));
  EXPECT_THAT(lists[1], ElementsAre(6, 4, 0));
  EXPECT_THAT(lists[3], ElementsAre());
  EXPECT_THAT(lists[4], ElementsAre(0, 2, 5));
}

TEST(NearestRows, TheIndexFindsNearlyAll) {
  ASSERT_FALSE(exact_search_is_quick(kNarrowRows, kNarrow));
  ASSERT_FALSE(exact_search_is_quick(kWideRows, kWide));
  EXPECT_GT(default_recall(gaussian_matrix(kNarrowRows, kNarrow, 1)), 0.97);
  EXPECT_GT(default_recall(embeddings(kWideRows, kWide, 1)), 0.97);
}

TEST(NearestRows, CodesGrowWhereNoDirectionLeads) {
  EXPECT_GT(default_recall(gaussian_matrix(kWideRows, kWide, 1)), 0.95);
}

TEST(NearestRows, TheIndexBearsFarClustersAndWildRows) {
  Matrix points = rescaled(blobs(kNarrowRows, kNarrow, 5, 1, 1000), 1e-30, 1e-20);
  for (size_t row = 1; row < 40; row += 3) points[row][row % kNarrow] = std::pow(-100.0, row);
  EXPECT_GT(default_recall(points), 0.97);
}

TEST(NearestRows, ManyRowsMayBeOnePoint) {
  Matrix points(kNarrowRows, kNarrow);
  for (size_t row = 0; row < points.rows(); ++row) points[row][row % 2] = 1.0 + static_cast<double>(row);
  const NeighborLists lists = lists_of(point_table(points), 3, false, {.metric = Metric::kCosine});
  for (size_t row = 0; row < points.rows(); ++row) {
    ASSERT_EQ(lists[row].size(), 3U);
    for (const uint32_t other : lists[row]) ASSERT_TRUE(other != row && other % 2 == row % 2);
  }
}

TEST(NearestRows, DoNotDependOnOrderThreadsOrMemory) {
  const Table table = point_table(embeddings(kWideRows, kWide, 2));
  Sandbox cramped(64 * kKiB, 3);
  NeighborLists lists = neighbor_lists(cramped.context, reversed(table), 10);
  EXPECT_GT(cramped.host.writes, 0U);
  std::ranges::reverse(lists);
  for (auto& list : lists) {
    for (uint32_t& other : list) other = static_cast<uint32_t>(table.rows()) - 1 - other;
  }
  EXPECT_TRUE(lists == lists_of(table, 10));
}

TEST(NearestRows, TheGraphHasTheDistancesOfAllColumnsInOrder) {
  // The second is measured in two slices.
  for (const Table& table : {point_table(embeddings(50, kWide, 1)), point_table(embeddings(1300, 5001, 1))}) {
    Sandbox sandbox;
    RowCollector rows(sandbox.context, std::make_shared<Layout>(table.source, ReadOptions()));
    add_rows(rows, table);
    const Dataset data = rows.dataset();
    const RowGraph graph = nearest_rows(data, 4, 1);
    const Matrix points = gather_points(data, first_rows(data.size()));
    for (size_t row = 0; row < data.size(); ++row) {
      ASSERT_TRUE(std::is_sorted(graph.squared[row], graph.squared[row + 1]));
      for (size_t i = 0; i < 4; ++i)
        ASSERT_NEAR(graph.squared[row][i] / squared_between(points, row, graph.indexes[row][i]), 1, 1e-5);
    }
  }
}

// Returns how many rows have a twin.
size_t expect_exact_groups(const Matrix& points, double radius) {
  std::vector<uint32_t> order(points.rows());
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](uint32_t row) { return points[row][0]; });
  DisjointSets sets(points.rows());
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && points[*b][0] - points[*a][0] <= 1.01 * radius; ++b) {
      if (sets.root(*a) != sets.root(*b) && squared_between(points, *a, *b) <= radius * radius)
        sets.join(*a, *b);
    }
  }
  std::vector<size_t> sizes(points.rows());
  for (const uint32_t row : order) ++sizes[sets.root(row)];

  const std::vector<uint32_t> groups = groups_of(point_table(points), radius);
  std::map<uint32_t, uint32_t> root_of_group;
  size_t wrong = 0;
  for (const uint32_t row : order) {
    const uint32_t root = sets.root(row);
    const bool right = sizes[root] == 1 ? groups[row] == 0
                                        : groups[row] != 0 && groups[row] == groups[root] &&
                                              root_of_group.emplace(groups[row], root).first->second == root;
    wrong += right ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0U);
  return points.rows() - std::ranges::count(groups, 0U);
}

// Moves row `twin` to this distance from row `original`.
void plant(Matrix& points, size_t original, size_t twin, double distance) {
  const Matrix step = gaussian_matrix(1, points.columns(), twin);
  const double factor = distance / std::sqrt(plain_dot(step[0], step[0], step.size()));
  for (size_t j = 0; j < step.size(); ++j) points[twin][j] = points[original][j] + factor * step[0][j];
}

TEST(DuplicateGroups, AreChainsNumberedBySize) {
  const Table table = point_table(matrix_of({{9}, {0}, {1}, {5}, {2}, {kMissing}, {9}}));
  EXPECT_THAT(groups_of(table, 1), ElementsAre(2, 1, 1, 0, 1, 0, 2));
  EXPECT_THAT(groups_of(table, 0), ElementsAre(1, 0, 0, 0, 0, 0, 1));
}

TEST(DuplicateGroups, AreExactWithoutAnIndex) {
  for (const double radius : {0.02, 0.1, 0.3, 100.0})
    EXPECT_GT(expect_exact_groups(gaussian_matrix(2000, 2, 1), radius), 0U);
  for (const double radius : {2.0, 3.0, 100.0})
    EXPECT_GT(expect_exact_groups(gaussian_matrix(600, 12, 1), radius), 0U);
  EXPECT_GT(expect_exact_groups(gaussian_matrix(120, 16000, 1), 176), 0U);
}

TEST(DuplicateGroups, TellPairsJustInsideTheRadiusFromThoseJustOutside) {
  for (Matrix points : {blobs(kNarrowRows, kNarrow, 9, 1, 300), embeddings(kWideRows, kWide, 1)}) {
    for (size_t pair = 0; pair < 600; ++pair) {
      const double gap = std::pow(10.0, -1 - static_cast<double>(pair % 9));
      plant(points, 2 * pair, 2 * pair + 1, 0.25 * (pair % 2 == 0 ? 1 - gap : 1 + gap));
    }
    points[2000][1] = 1e60;
    points[2001][1] = 2e60;
    EXPECT_EQ(expect_exact_groups(points, 0.25), 600U);
  }
}

TEST(DuplicateGroups, JoinCrowdsThatOneStepConnects) {
  Matrix points = rescaled(gaussian_matrix(kNarrowRows, kNarrow, 1), 100);
  // Each crowd fills its rows' shortlists, and reaches the next one only from row to row.
  constexpr size_t kCrowd = 20;
  for (size_t first = 0; first < points.rows(); first += kCrowd) {
    if (first % (4 * kCrowd) != 0) plant(points, first - kCrowd, first, 0.995);
    for (size_t row = first + 1; row < first + kCrowd; ++row) plant(points, first, row, 0.1);
  }
  EXPECT_EQ(expect_exact_groups(points, 1), points.rows());
}

TEST(DuplicateGroups, CountStepsOfExactlyTheRadius) {
  Matrix points(kNarrowRows + 400, kNarrow);
  Random random(1);
  for (size_t row = 0; row < points.rows(); ++row) {
    for (size_t j = 0; j < kNarrow; ++j) points[row][j] = static_cast<double>(random.below(j == 0 ? 100 : 2));
  }
  EXPECT_GT(expect_exact_groups(points, 1), 1000U);
}

TEST(DuplicateGroups, DoNotDependOnOrderThreadsOrMemory) {
  const Table table = point_table(gaussian_matrix(kNarrowRows, kNarrow, 1));
  Sandbox cramped(64 * kKiB, 3);
  std::vector<uint32_t> groups = duplicate_groups(cramped.context, reversed(table), 1.6);
  std::ranges::reverse(groups);
  EXPECT_GT(std::ranges::max(groups), 100U);
  EXPECT_TRUE(groups == groups_of(table, 1.6));
}

}  // namespace
}  // namespace pgu::test
