// The kernels over plain rows, against plain loops.

#include "kernels/contrast.h"
#include "kernels/distance.h"
#include "kernels/members.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "unit/checks.h"
#include "unit/simd_targets.h"

namespace pgu::test {
namespace {

constexpr size_t kRows = 19;

void for_each_width(const std::function<void(const Matrix& rows, size_t width)>& check) {
  for (const size_t width : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 64, 71, 257}) {
    SCOPED_TRACE(formatted("width {}", width));
    const Matrix rows = gaussian_matrix(kRows, width, width);
    for_each_target([&] { check(rows, width); });
  }
}

TEST(RowKernels, SquaredDistanceHasTheSameBitsOnEveryTarget) {
  std::map<size_t, double> first_seen;
  for_each_width([&](const Matrix& near, size_t width) {
    const Matrix rows = rescaled(near, 1, 1e6);
    const double distance = kernels::squared_distance(rows[0], rows[1], width);
    EXPECT_NEAR(distance, plain_squared_distance(rows[0], rows[1], width), 1e-14 * distance);
    EXPECT_EQ(distance, first_seen.emplace(width, distance).first->second);
  });
}

TEST(RowKernels, DotAndAddScaled) {
  for_each_width([](const Matrix& rows, size_t width) {
    EXPECT_NEAR(kernels::dot(rows[0], rows[1], width), plain_dot(rows[0], rows[1], width), 1e-13);
    Array<double> target(rows[0], rows[1]);
    kernels::add_scaled(target.data(), rows[1], -2.5, width);
    for (size_t j = 0; j < width; ++j) ASSERT_NEAR(target[j], rows[0][j] - 2.5 * rows[1][j], 1e-14);
  });
}

TEST(RowKernels, ReflectRow) {
  for_each_width([](const Matrix& rows, size_t width) {
    Array<double> row(rows[0], rows[1]);
    Array<double> product(rows[1], rows[2]);
    const double dot =
        kernels::reflect_row(row.data(), width, rows[2], rows[3], 2, 3, rows[4], 5, product.data());
    for (size_t j = 0; j < width; ++j) {
      ASSERT_NEAR(row[j], rows[0][j] - 2 * rows[3][j] - 3 * rows[2][j], 1e-13);
      ASSERT_NEAR(product[j], rows[1][j] + 5 * row[j], 1e-13);
    }
    EXPECT_NEAR(dot, plain_dot(row.data(), rows[4], width), 1e-12);
  });
}

TEST(RowKernels, WeightedTanh) {
  for_each_width([](const Matrix& rows, size_t width) {
    for (const double scale : {1e-9, 1.0, 30.0, 1e100}) {
      const Matrix before = rescaled(rows, scale);
      Array<double> values(before[0], before[1]);
      const double slopes = kernels::weighted_tanh(values.data(), rows[1], width);
      double expected_slopes = 0;
      for (size_t j = 0; j < width; ++j) {
        ASSERT_NEAR(values[j], rows[1][j] * std::tanh(before[0][j]), 1e-14);
        expected_slopes += rows[1][j] / std::pow(std::cosh(before[0][j]), 2);
      }
      EXPECT_NEAR(slopes, expected_slopes, 1e-12);
    }
  });
}

TEST(RowKernels, NarrowAndWidenFromAnyAlignment) {
  for_each_width([](const Matrix& rows, size_t width) {
    Array<float> floats(width);
    kernels::narrow(rows[0], width, floats.data());
    EXPECT_EQ(floats, Array<float>(rows[0], rows[1]));
    std::vector<char> misaligned(1 + width * sizeof(float));
    std::memcpy(&misaligned[1], floats.data(), width * sizeof(float));
    Array<double> doubles(width);
    kernels::widen(&misaligned[1], width, doubles.data());
    EXPECT_TRUE(all_close(doubles, floats, 0));
  });
}

TEST(RowKernels, GatherRowsThatLieApart) {
  for_each_width([](const Matrix& rows, size_t width) {
    const Array<float> floats(rows.begin(), rows.end());
    Matrix expected(0, width);
    for (size_t i = 0; i < kRows; i += 2) expected.append(rows[i]);
    Matrix gathered(expected.rows(), width);
    kernels::gather_rows(rows.data(), expected.rows(), width, 2 * width * sizeof(double), gathered.data());
    EXPECT_EQ(gathered, expected);
    kernels::gather_rows(floats.data(), expected.rows(), width, 2 * width * sizeof(float), gathered.data());
    EXPECT_EQ(gathered, rounded_to_float(expected));
  });
}

TEST(RowKernels, NarrowOffsetsSubtractsFirstAndStaysFinite) {
  for_each_width([](const Matrix& near, size_t width) {
    Matrix rows = rescaled(near, 1, 1e12);
    rows[1][0] = 1e100;
    rows[2][width - 1] = -1e100;
    MatrixOf<float> narrow(kRows, width);
    kernels::narrow_offsets(rows.data(), kRows, width, rows[0], 4, narrow.data());
    for (size_t i = 0; i < kRows; ++i) {
      for (size_t j = 0; j < width; ++j)
        ASSERT_EQ(narrow[i][j], static_cast<float>(std::clamp((rows[i][j] - rows[0][j]) * 4, -1e30, 1e30)));
    }
  });
}

TEST(RowKernels, SubtractOriginLeavesTheRestOfAWiderRow) {
  for_each_width([](const Matrix& rows, size_t width) {
    Matrix out(kRows, width + 1);
    kernels::subtract_origin(rows.data(), kRows, width, rows[1], out.data(), out.columns());
    for (size_t i = 0; i < kRows; ++i) {
      for (size_t j = 0; j <= width; ++j) ASSERT_EQ(out[i][j], j < width ? rows[i][j] - rows[1][j] : 0);
    }
  });
}

TEST(RowKernels, FindAndMarkEqualValues) {
  for_each_width([](const Matrix& rows, size_t width) {
    Array<double> values(rows[0], rows[1]);
    Array<double> marks(width, 9);
    EXPECT_FALSE(kernels::mark_equal(values.data(), width, 7, 0.5, marks.data()));
    Array<uint32_t> expected;
    for (auto j = static_cast<uint32_t>((width - 1) % 3); j < width; j += 3) {
      values[j] = 7;
      expected.push_back(j);
    }
    Array<uint32_t> positions(width + 8);
    positions.resize(kernels::find_all(values.data(), width, 7, positions.data()));
    EXPECT_EQ(positions, expected);
    EXPECT_TRUE(kernels::mark_equal(values.data(), width, 7, 0.5, marks.data()));
    for (size_t j = 0; j < width; ++j) ASSERT_EQ(marks[j], values[j] == 7 ? 0.5 : 0);
  });
}

TEST(RowKernels, FitFloatsSeesEveryPosition) {
  for_each_width([](const Matrix& rows, size_t width) {
    Matrix floats = rounded_to_float(rows);
    for (size_t at = 0; at < width; ++at) {
      for (const double value : {0.1, 1e60, 1e-60}) {
        floats[0][at] = value;
        ASSERT_FALSE(kernels::fit_floats(floats[0], width));
      }
      floats[0][at] = at % 2 == 0 ? kMissing : 0.5;
      ASSERT_TRUE(kernels::fit_floats(floats[0], width));
    }
  });
}

TEST(RowKernels, TidyValuesSeesEveryPosition) {
  for_each_width([](const Matrix& rows, size_t width) {
    for (size_t at = 0; at < width; ++at) {
      Array<double> values(rows[0], rows[1]);
      values[at] = -0.0;
      kernels::tidy_values(values.data(), width);
      ASSERT_FALSE(std::signbit(values[at]));
      values[at] = -100;
      ASSERT_EQ(kernels::tidy_values(values.data(), width), 100);
      for (const double broken : {kMissing, -kMissing, -HUGE_VAL}) {
        values[at] = broken;
        ASSERT_FALSE(std::isfinite(kernels::tidy_values(values.data(), width)));
      }
    }
  });
}

TEST(RowKernels, WeightedSumsAndDeviations) {
  for_each_width([](const Matrix& rows, size_t width) {
    const Array<double> weights = uniform_values(kRows, 0, 2, 1);
    Matrix sums(3, width);
    sums.fill(1);
    Matrix expected = sums;
    kernels::add_weighted_rows(rows.data(), kRows, width, weights.data(), sums[0]);
    kernels::add_deviations(rows.data(), kRows, width, weights.data(), rows[3], sums[1], sums[2]);
    for (size_t i = 0; i < kRows; ++i) {
      for (size_t j = 0; j < width; ++j) {
        expected[0][j] += weights[i] * rows[i][j];
        expected[1][j] += weights[i] * (rows[i][j] - rows[3][j]);
        expected[2][j] += weights[i] * std::pow(rows[i][j] - rows[3][j], 2);
      }
    }
    EXPECT_TRUE(all_close(sums, expected, 1e-12));
  });
}

TEST(RowKernels, AddByLabelSumsAboutAReferenceRow) {
  constexpr size_t kLabels = 3;
  for_each_width([](const Matrix& near, size_t width) {
    const Matrix rows = rescaled(near, 1, 1e12);
    const Array<double> weights = uniform_values(kRows, 0.5, 2, 1);
    const Array<double> counts = uniform_values(kRows, 1, 5, 2);
    Array<uint32_t> labels(kRows);
    for (size_t i = 0; i < kRows; ++i) labels[i] = i % kLabels;
    Matrix sums(3 * kLabels, width);
    sums.fill(kMissing);
    Matrix totals(kLabels, 2);
    kernels::add_by_label(rows.data(), kRows, width, labels.data(), weights.data(), counts.data(),
                          sums.data(), totals.data());
    Matrix expected(3 * kLabels, width);
    Matrix expected_totals(kLabels, 2);
    for (size_t i = 0; i < kRows; ++i) {
      const size_t label = labels[i];
      expected_totals[label][0] += weights[i];
      expected_totals[label][1] += counts[i];
      expected.set_row(3 * label, rows[label]);
      for (size_t j = 0; j < width; ++j) {
        expected[3 * label + 1][j] += weights[i] * (rows[i][j] - rows[label][j]);
        expected[3 * label + 2][j] += weights[i] * std::pow(rows[i][j] - rows[label][j], 2);
      }
    }
    EXPECT_TRUE(all_close(sums, expected, 1e-12));
    EXPECT_EQ(totals, expected_totals);
  });
}

}  // namespace
}  // namespace pgu::test
