#include "neighbors/neighbor_search.h"

#include <gtest/gtest.h>

#include "unit/support.h"

namespace pgu::test {
namespace {

std::vector<Neighbor> plain_nearest(const Matrix& points, const double* query, size_t k, double bound) {
  std::vector<Neighbor> all;
  for (uint32_t i = 0; i < points.rows(); ++i) {
    const double squared = kernels::squared_distance(query, points[i], points.columns());
    if (squared <= bound) all.push_back({i, squared});
  }
  const auto key = [&](const Neighbor& n) {
    return std::pair(n.squared, std::vector(points[n.index], points[n.index + 1]));
  };
  std::sort(all.begin(), all.end(), [&](const Neighbor& a, const Neighbor& b) {
    return a.squared != b.squared ? a.squared < b.squared : key(a) < key(b);
  });
  all.resize(k, {static_cast<uint32_t>(points.rows()), HUGE_VAL});
  return all;
}

void expect_exact(const Matrix& points, const Matrix& queries, size_t k, double bound = HUGE_VAL) {
  const NeighborSearch search(points, never_cancel);
  ASSERT_EQ(search.reordered(points), search.points());
  MatrixOf<Neighbor> found(queries.rows(), k);
  search.nearest(queries.data(), queries.rows(), k, found.data(), bound);
  for (size_t q = 0; q < queries.rows(); ++q)
    ASSERT_EQ(std::vector(found[q], found[q + 1]), plain_nearest(search.points(), queries[q], k, bound));
}

Matrix moved(Matrix points, double factor, double offset) {
  for (double& value : points) value = value * factor + offset;
  return points;
}

class NeighborSearchTest : public testing::TestWithParam<size_t> {
 protected:
  Matrix points(size_t rows, uint64_t seed) const { return blobs(rows, GetParam(), 3, seed); }
};

TEST_P(NeighborSearchTest, MatchesAScanAtAnyScale) {
  for (const auto& [factor, offset] : {std::pair(1.0, 0.0), {1e90, 0}, {1e-90, 0}, {1, 1e9}})
    expect_exact(moved(points(900, 1), factor, offset), moved(points(21, 1), factor, offset), 7);
}

TEST_P(NeighborSearchTest, MatchesAScanWhereSinglePrecisionIsTooCoarse) {
  const Matrix tight = blobs(500, GetParam(), 2, 2, 1e7);
  expect_exact(tight, blobs(20, GetParam(), 2, 2, 1e7), 5);
  expect_exact(tight, moved(points(5, 3), 1e60, 0), 5);
}

TEST_P(NeighborSearchTest, BreaksTiesByCoordinates) {
  Matrix axes(2 * GetParam(), GetParam());
  for (size_t i = 0; i < axes.rows(); ++i) axes[i][i / 2] = i % 2 == 0 ? 0.1 : -0.1;
  expect_exact(axes, Matrix(1, GetParam()), GetParam());
}

TEST_P(NeighborSearchTest, LeavesOutWhatIsBeyondTheBound) {
  expect_exact(points(400, 4), points(30, 4), 200, static_cast<double>(GetParam()));
  expect_exact(points(2, 5), points(3, 5), 4);
  expect_exact(Matrix(0, GetParam()), points(3, 5), 1);
}

// On a grid, the nearest points lie on the very edge of their boxes, and of the bound.
TEST_P(NeighborSearchTest, PassesOverNoBoxThatTouchesTheBound) {
  const auto on_grid = [](Matrix points) {
    for (double& value : points) value = std::round(value) * 0.1;
    return points;
  };
  Matrix grid = on_grid(points(3000, 6));
  // Ties between equal points would have no order.
  for (size_t i = 0; i < grid.rows(); ++i) grid[i][0] += 1e-12 * static_cast<double>(i);
  for (size_t i = 0; i < grid.rows(); i += 100) {
    Matrix query(0, GetParam());
    query.append(grid[i]);
    query[0][i % GetParam()] += 7.3;
    expect_exact(grid, query, 3, plain_nearest(grid, query[0], 3, HUGE_VAL).back().squared);
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, NeighborSearchTest, testing::Values(1, 2, 3, 5, 8, 9, 70));

// Two numbers and three categories, as the rows of a table are.
Matrix mostly_zero(size_t rows, uint64_t seed) {
  Random random(seed);
  Matrix points(rows, 62);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < 2; ++j) points[i][j] = gaussian(random);
    for (size_t first = 2; first < 62; first += 20)
      points[i][first + static_cast<size_t>(20 * std::pow(random.uniform(), 4))] = 0.7;
  }
  return points;
}

TEST(NeighborSearch, MatchesAScanOnRowsThatAreMostlyOneValue) {
  for (const auto& [factor, offset] : {std::pair(1.0, 0.0), {1e-80, 0}, {1, 1e6}}) {
    const Matrix points = moved(mostly_zero(2000, 1), factor, offset);
    Matrix queries = mostly_zero(30, 2);
    queries[0][0] = 1e5;
    queries[1][40] = -1e45;
    std::fill_n(queries[2], 62, 0.3);
    queries = moved(queries, factor, offset);
    expect_exact(points, queries, 6);
    expect_exact(points, queries, 6, plain_nearest(points, queries[5], 4, HUGE_VAL).back().squared);
  }
}

TEST(NeighborSearch, CanBeCancelledWhileItIsBuilt) {
  for (const size_t width : {2, 20}) {
    int polls = 0;
    const auto cancel_later = [&] {
      if (++polls == 3) throw Cancelled();
    };
    EXPECT_THROW(NeighborSearch(gaussian_matrix(20000, width, 1), cancel_later), Cancelled);
  }
}

}  // namespace
}  // namespace pgu::test
