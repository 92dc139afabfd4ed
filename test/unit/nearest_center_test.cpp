#include "kernels/nearest_center.h"

#include "kernels/distance.h"
#include "unit/checks.h"
#include "unit/simd_targets.h"

namespace pgu::test {
namespace {

// The promise is stated in terms of kernels::squared_distance, which has a test of its own.
uint32_t nearest_by_trying_all(const Matrix& centers, const double* row) {
  const size_t width = centers.columns();
  uint32_t best = 0;
  double least = HUGE_VAL;
  for (uint32_t c = 0; c < centers.rows(); ++c) {
    const double distance = kernels::squared_distance(row, centers[c], width);
    const bool smaller =
        std::lexicographical_compare(centers[c], centers[c] + width, centers[best], centers[best] + width);
    if (distance < least || (distance == least && smaller)) std::tie(best, least) = std::pair(c, distance);
  }
  return best;
}

void expect_nearest(const Matrix& centers, const Matrix& rows) {
  Array<uint32_t> expected;
  Array<double> expected_distances;
  for (size_t i = 0; i < rows.rows(); ++i) {
    expected.push_back(nearest_by_trying_all(centers, rows[i]));
    expected_distances.push_back(kernels::squared_distance(rows[i], centers[expected[i]], rows.columns()));
  }
  const NearestCenter nearest(centers);
  for_each_target([&] {
    NearestCenter::Scratch scratch;
    Array<uint32_t> labels(rows.rows());
    Array<double> distances(rows.rows());
    nearest.find_all(rows.data(), rows.rows(), labels.data(), distances.data(), scratch);
    EXPECT_EQ(labels, expected) << "in a batch";
    EXPECT_EQ(distances, expected_distances);
    for (size_t i = 0; i < rows.rows(); ++i) labels[i] = nearest.find(rows[i], scratch);
    EXPECT_EQ(labels, expected) << "alone";
  });
}

// Rows from halfway between two centers to clearly on one side, by way of every rounding error in between.
Matrix near_ties(const Matrix& centers, size_t count) {
  Random random(count);
  Matrix rows(count, centers.columns());
  for (size_t i = 0; i < count; ++i) {
    const size_t one = random.below(centers.rows());
    size_t other = (one + 1) % centers.rows();
    const auto apart = [&](size_t c) {
      return kernels::squared_distance(centers[one], centers[c], rows.columns());
    };
    for (size_t c = 0; c < centers.rows(); ++c) other = c != one && apart(c) < apart(other) ? c : other;
    const double share = 0.5 + random.symmetric() * std::pow(10.0, -static_cast<double>(i % 18));
    for (size_t j = 0; j < rows.columns(); ++j)
      rows[i][j] = centers[one][j] + share * (centers[other][j] - centers[one][j]);
  }
  return rows;
}

void for_each_size(const std::function<void(Matrix centers)>& check) {
  for (const size_t width : {1, 2, 3, 15, 16, 17, 33, 130}) {
    for (const size_t k : {1, 2, 3, 5, 16, 33, 70}) {
      SCOPED_TRACE(formatted("{} centers of width {}", k, width));
      check(gaussian_matrix(k, width, k + width));
      if (testing::Test::HasFailure()) return;
    }
  }
  // Past 128 kB of centers, a row alone is compared with a coarser copy.
  check(gaussian_matrix(130, 257, 1));
}

TEST(NearestCenter, RandomRowsInBatchesOfOddSizes) {
  for_each_size([](const Matrix& centers) {
    for (const size_t count : {1, 15, 33, 67})
      expect_nearest(centers, gaussian_matrix(count, centers.columns(), 0));
  });
}

TEST(NearestCenter, NearTiesAtAnyScaleAndOffset) {
  for_each_size([](const Matrix& plain) {
    for (const auto& [scale, offset] :
         {std::pair(1.0, 0.0), {1, 1.7e12}, {1e-90, 0}, {1e90, -1e99}, {1e-160, 0}}) {
      const Matrix centers = rescaled(plain, scale, offset);
      expect_nearest(centers, near_ties(centers, 73));
    }
  });
}

TEST(NearestCenter, ALargeTableAtSixteenBitsRulesOutNoWinner) {
  for (const size_t width : {200, 333}) {
    const Matrix centers = gaussian_matrix(201, width, width);
    expect_nearest(centers, near_ties(centers, 150));
    expect_nearest(centers, gaussian_matrix(150, width, 1));
  }
}

TEST(NearestCenter, ExactTiesGoToTheSmallerCenter) {
  NearestCenter::Scratch scratch;
  const double halfway[] = {1, 0};
  EXPECT_EQ(NearestCenter(matrix_of({{2, 0}, {1, 1}, {0, 0}, {1, -1}})).find(halfway, scratch), 2U);
  for_each_size([](Matrix centers) {
    Matrix rows = gaussian_matrix(50, centers.columns(), 0);
    for (double& value : centers) value = std::round(value);
    for (double& value : rows) value = std::round(2 * value) / 2;
    expect_nearest(centers, rows);
  });
}

TEST(NearestCenter, RemoteCentersDoNotBlurTheOthers) {
  for_each_size([](const Matrix& plain) {
    for (const double far : {1e4, 1e9, 1e20, 1e40, 1e100}) {
      // With most centers remote, the origin of single precision is among them.
      for (const size_t remote : {size_t{1}, plain.rows() * 2 / 3}) {
        Matrix centers = plain;
        for (size_t c = 0; c < remote; ++c) centers[c][0] += far;
        expect_nearest(centers, near_ties(centers, 37));
      }
    }
  });
}

TEST(NearestCenter, RowsFarBeyondSinglePrecision) {
  for_each_size([](const Matrix& centers) {
    for (const double far : {1e3, 1e7, 1e14, 1e19, 1e25, 1e39, 1e100})
      expect_nearest(centers, rescaled(gaussian_matrix(17, centers.columns(), 0), far));
  });
}

TEST(NearestCenter, TheMostCentersAndTheWidestRows) {
  const Matrix many = gaussian_matrix(kMaxClusters, 2, 1);
  expect_nearest(many, pick_rows(point_table(many), {0, 32768, kMaxClusters - 1}).values);
  expect_nearest(many, near_ties(many, 18));
  const Matrix wide = rescaled(gaussian_matrix(3, kMaxFeatures, 2), 1, 5);
  expect_nearest(wide, near_ties(wide, 18));
}

}  // namespace
}  // namespace pgu::test
