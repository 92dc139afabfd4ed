#include "linalg/symmetric_eigen.h"

#include <Eigen/Eigenvalues>

#include "unit/checks.h"

namespace pgu::test {
namespace {

// Falling.
Array<double> values_by_eigen(const Matrix& matrix) {
  const auto side = static_cast<Eigen::Index>(matrix.rows());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), side, side)), Eigen::EigenvaluesOnly);
  Array<double> values(solver.eigenvalues().begin(), solver.eigenvalues().end());
  std::reverse(values.begin(), values.end());
  return values;
}

// Vectors of close eigenvalues are not unique, so they are checked by their definition.
void expect_solved(const Matrix& matrix, double scale = 1, size_t wanted = SIZE_MAX) {
  const size_t size = matrix.rows();
  const size_t count = std::min(wanted, size);
  Matrix lower = rescaled(matrix, scale);
  for (size_t i = 0; i < size; ++i) std::fill(lower[i] + i + 1, lower[i] + size, kMissing);
  Sandbox sandbox;
  const SymmetricEigen eigen(sandbox.context, lower, wanted);
  Array<double> values = eigen.values();
  ASSERT_GE(values.size(), count);
  for (double& value : values) value /= scale;
  Array<double> expected = values_by_eigen(matrix);
  const double tolerance = 1e-11 * std::max(std::abs(expected.front()), std::abs(expected.back()));
  expected.resize(values.size());
  ASSERT_TRUE(all_close(values, expected, tolerance));
  const Matrix vectors = eigen.vectors(count);
  for (size_t c = 0; c < count; ++c) {
    for (size_t i = 0; i < size; ++i) {
      ASSERT_NEAR(plain_dot(matrix[i], vectors[c], size), values[c] * vectors[c][i], tolerance)
          << "vector " << c;
    }
    for (size_t i = 0; i < count; ++i)
      ASSERT_NEAR(plain_dot(vectors[i], vectors[c], size), i == c ? 1 : 0, 1e-10) << i << " and " << c;
  }
}

// A diagonal matrix, turned by a few random reflections.
Matrix with_values(size_t size, const std::function<double(size_t)>& value, size_t reflections) {
  Matrix matrix(size, size);
  for (size_t i = 0; i < size; ++i) matrix[i][i] = value(i);
  const Matrix normals = gaussian_matrix(reflections, size, size);
  Array<double> image(size);
  for (size_t r = 0; r < reflections; ++r) {
    const double* normal = normals[r];
    const double factor = 2 / plain_dot(normal, normal, size);
    for (size_t i = 0; i < size; ++i) image[i] = factor * plain_dot(matrix[i], normal, size);
    const double both = factor * plain_dot(image.data(), normal, size);
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j <= i; ++j)
        matrix[j][i] = matrix[i][j] +=
            both * normal[i] * normal[j] - image[i] * normal[j] - normal[i] * image[j];
    }
  }
  return matrix;
}

void expect_spectrum_solved(const std::function<double(size_t)>& value) {
  for (const size_t size : {1, 2, 7, 47, 48, 49, 50, 65, 130}) {
    for (const size_t reflections : {0, 1, 20}) {
      SCOPED_TRACE(formatted("size {} with {} reflections", size, reflections));
      expect_solved(with_values(size, value, reflections));
    }
  }
  for (const size_t wanted : {1, 2, 8}) {
    SCOPED_TRACE(formatted("the first {}", wanted));
    expect_solved(with_values(160, value, 20), 1, wanted);
  }
}

TEST(SymmetricEigen, DistinctValuesOfBothSigns) {
  expect_spectrum_solved([](size_t i) { return std::sin(i + 1.0); });
}

TEST(SymmetricEigen, RepeatedValues) {
  expect_spectrum_solved([](size_t) { return 3; });
  expect_spectrum_solved([](size_t i) { return 1 + i % 3; });
}

TEST(SymmetricEigen, FindsOnlyTheWantedValuesIfTheyStandApart) {
  const Matrix matrix = with_values(200, [](size_t i) { return 1 / (i + 1.0); }, 20);
  Sandbox sandbox;
  EXPECT_EQ(SymmetricEigen(sandbox.context, matrix, 4).values().size(), 4U);
  for (const double scale : {1e-250, 1.0, 1e250}) expect_solved(matrix, scale, 4);
}

TEST(SymmetricEigen, FindsEveryCopyOfARepeatedLeadingValue) {
  for (const size_t first_copy : {0, 1, 2}) {
    const auto value = [&](size_t i) {
      return 1 / std::pow(i < first_copy || i > first_copy + 2 ? i + 1 : first_copy + 1, 0.5);
    };
    for (const size_t reflections : {0, 20}) {
      for (const size_t wanted : {2, 3, 4, 5}) expect_solved(with_values(200, value, reflections), 1, wanted);
    }
  }
}

TEST(SymmetricEigen, ClusteredValues) {
  for (const double gap : {1e-15, 1e-14, 1e-12, 1e-8, 1.1e-4}) {
    SCOPED_TRACE(gap);
    expect_spectrum_solved(
        [&](size_t i) { return static_cast<double>(1 + i % 2) + gap * static_cast<double>(i); });
  }
}

TEST(SymmetricEigen, RankDeficient) {
  expect_spectrum_solved([](size_t) { return 0; });
  expect_spectrum_solved([](size_t i) { return i < 3 ? 5 - i : 0; });
}

TEST(SymmetricEigen, ValuesThatFallOverManyOrdersOfMagnitude) {
  expect_spectrum_solved([](size_t i) { return std::pow(0.3, i); });
}

// Wilkinson's matrices have pairs of eigenvalues that agree to many digits; gluing them makes whole clusters.
TEST(SymmetricEigen, GluedWilkinsonMatrices) {
  constexpr size_t kPart = 21;
  for (const double glue : {0.0, 1e-14, 1e-8, 1e-3}) {
    SCOPED_TRACE(glue);
    Matrix matrix(5 * kPart, 5 * kPart);
    for (size_t i = 0; i < matrix.rows(); ++i) {
      matrix[i][i] = std::abs(static_cast<double>(i % kPart) - 10);
      if (i > 0) matrix[i][i - 1] = matrix[i - 1][i] = i % kPart == 0 ? glue : 1;
    }
    expect_solved(matrix);
  }
}

TEST(SymmetricEigen, HugeAndTinyEntries) {
  for (const size_t size : {5, 60}) {
    for (const double scale : {1e-250, 1e250})
      expect_solved(with_values(size, [](size_t i) { return i + 1; }, 5), scale);
  }
}

TEST(SymmetricEigen, RefusesEntriesThatAreNotFinite) {
  Sandbox sandbox;
  EXPECT_FAULT(SymmetricEigen(sandbox.context, matrix_of({{1, 0}, {kMissing, 1}})), kOutOfRange);
}

}  // namespace
}  // namespace pgu::test
