// The kernels over panels, against plain loops. Buffers are no larger than the kernels' headers promise, so
// that AddressSanitizer sees any overrun.

#include "kernels/distance.h"
#include "kernels/gaussian.h"
#include "kernels/members.h"
#include "kernels/product.h"
#include "methods/kmeans/distance_table.h"
#include "unit/checks.h"
#include "unit/simd_targets.h"

namespace pgu::test {
namespace {

// Calls check(points, rows) on each target, with counts around every tile size.
void for_each_shape(std::initializer_list<size_t> row_counts,
                    const std::function<void(const Matrix&, const Matrix&)>& check) {
  for (const size_t count : {1, 2, 7, 16, 17, 33, 49, 100, 131}) {
    for (const size_t depth : {1, 3, 4, 9, 37}) {
      for (const size_t others : row_counts) {
        SCOPED_TRACE(formatted("{} points of depth {} and {} rows", count, depth, others));
        const Matrix points = rounded_to_float(gaussian_matrix(count, depth, 1));
        const Matrix rows = rounded_to_float(gaussian_matrix(others, depth, 2));
        for_each_target([&] { check(points, rows); });
        if (testing::Test::HasFailure()) return;
      }
    }
  }
}

constexpr std::initializer_list<size_t> kRowCounts = {1, 2, 3, 4, 9, 19};

template <class T>
class PanelKernels : public testing::Test {
 protected:
  static constexpr double kTolerance = 500 * std::numeric_limits<T>::epsilon();

  static Panels<T> panels_of(const Matrix& points) {
    return Panels<T>::of_rows(points.data(), points.rows(), points.columns());
  }
  static std::vector<T> padded_values(size_t count, double most) {
    const Array<double> values = uniform_values(count, 0, most, 3);
    std::vector<T> padded(values.begin(), values.end());
    padded.resize(PanelsView<T>::padded(count));
    return padded;
  }
};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(PanelKernels, Precisions);

TYPED_TEST(PanelKernels, NearestTwo) {
  using T = TypeParam;
  for_each_shape(kRowCounts, [&](const Matrix& points, const Matrix& centers) {
    const std::vector<T> weights = this->padded_values(points.rows(), 2);
    const std::vector<T> narrow(centers.begin(), centers.end());
    Array<uint32_t> labels(weights.size());
    std::vector<T> nearest(weights.size());
    std::vector<T> second(weights.size());
    const double total = kernels::nearest_two(this->panels_of(points).view(), weights.data(), narrow.data(),
                                              centers.rows(), labels.data(), nearest.data(), second.data());
    double expected_total = 0;
    for (size_t i = 0; i < points.rows(); ++i) {
      Array<double> distances;
      for (size_t c = 0; c < centers.rows(); ++c)
        distances.push_back(plain_squared_distance(points[i], centers[c], points.columns()));
      ASSERT_NEAR(distances.at(labels[i]), nearest[i], this->kTolerance);
      std::sort(distances.begin(), distances.end());
      ASSERT_NEAR(nearest[i], distances[0], this->kTolerance);
      ASSERT_TRUE(centers.rows() == 1 ? std::isinf(second[i])
                                      : std::abs(second[i] - distances[1]) < this->kTolerance);
      expected_total += weights[i] * distances[0];
    }
    EXPECT_NEAR(total, expected_total, this->kTolerance * expected_total);
  });
}

TYPED_TEST(PanelKernels, KeptDistancesFollowCentersThatMoveComeAndGo) {
  using T = TypeParam;
  for_each_shape({9}, [&](const Matrix& points, const Matrix& places) {
    const Panels<T> panels = this->panels_of(points);
    const std::vector<T> weights = this->padded_values(points.rows(), 2);
    const std::vector<T> narrow(places.begin(), places.end());
    const auto find = [&](const auto&... centers) {
      std::tuple found(std::vector<uint32_t>(weights.size()), weights, weights, 0.0);
      auto& [labels, nearest, second, total] = found;
      total = kernels::nearest_two(panels.view(), weights.data(), centers..., labels.data(), nearest.data(),
                                   second.data());
      return found;
    };
    DistanceTable<T> table(points.rows(), points.columns(), 6);
    // The places of the centers at each step, and how many of them the step before did not have.
    const std::pair<std::vector<size_t>, size_t> steps[] = {{{0, 1, 2, 3, 4}, 5},
                                                            {{0, 1, 2, 3, 4}, 0},
                                                            {{0, 5, 2, 3, 4, 6}, 2},
                                                            {{6, 2, 4}, 0},
                                                            {{2, 2, 7, 7, 0, 1}, 4},
                                                            {{7, 8, 3, 4, 5, 6}, 5},
                                                            {{5}, 0}};
    for (const auto& [chosen, moved] : steps) {
      MatrixOf<T> centers(0, points.columns());
      for (const size_t place : chosen) centers.append(&narrow[place * points.columns()]);
      const kernels::KeptDistances<T> kept = table.follow(centers);
      ASSERT_EQ(kept.moved_slots.size(), moved);
      ASSERT_EQ(find(kept), find(centers.data(), centers.rows()));
    }
  });
}

TYPED_TEST(PanelKernels, CappedDistances) {
  using T = TypeParam;
  for_each_shape(kRowCounts, [&](const Matrix& points, const Matrix& centers) {
    const std::vector<T> weights = this->padded_values(points.rows(), 2);
    const std::vector<T> ceiling = this->padded_values(points.rows(), 4.0 * points.columns());
    const std::vector<T> narrow(centers.begin(), centers.end());
    MatrixOf<T> capped(centers.rows(), weights.size());
    Array<double> totals(centers.rows());
    kernels::capped_distances(this->panels_of(points).view(), narrow.data(), centers.rows(), ceiling.data(),
                              weights.data(), capped.data(), capped.columns(), totals.data());
    for (size_t c = 0; c < centers.rows(); ++c) {
      double total = 0;
      for (size_t i = 0; i < points.rows(); ++i) {
        const double expected =
            std::min<double>(ceiling[i], plain_squared_distance(points[i], centers[c], points.columns()));
        ASSERT_NEAR(capped[c][i], expected, this->kTolerance);
        total += weights[i] * expected;
      }
      ASSERT_NEAR(totals[c], total, this->kTolerance * total);
    }
  });
}

TYPED_TEST(PanelKernels, DotProductsAreTheSameAloneAsInABatch) {
  using T = TypeParam;
  for_each_shape(kRowCounts, [&](const Matrix& points, const Matrix& rows) {
    const size_t depth = rows.columns();
    const Panels<T> panels = this->panels_of(points);
    const std::vector<T> narrow(rows.begin(), rows.end());
    MatrixOf<T> batch(rows.rows(), round_up(points.rows(), Panels<T>::kWidth));
    kernels::dot_products(narrow.data(), rows.rows(), depth, panels.view(), batch.data(), batch.columns());
    std::vector<T> alone(batch.columns());
    for (size_t i = 0; i < rows.rows(); ++i) {
      kernels::dot_products(&narrow[i * depth], 1, depth, panels.view(), alone.data(), 0);
      for (size_t p = 0; p < points.rows(); ++p) {
        ASSERT_NEAR(batch[i][p], plain_dot(rows[i], points[p], depth), this->kTolerance);
        ASSERT_EQ(alone[p], batch[i][p]);
      }
    }
  });
}

TEST(OffsetDotProducts, AreThoseOfTheOffsets) {
  for_each_shape({2}, [](const Matrix& points, const Matrix& rows) {
    const size_t depth = rows.columns();
    const auto panels = Panels<double>::of_rows(points.data(), points.rows(), depth);
    std::vector<double> offsets(depth);
    std::vector<double> found(round_up(points.rows(), Panels<double>::kWidth));
    std::vector<double> expected = found;
    kernels::offset_dot_products(rows[0], rows[1], panels, offsets.data(), found.data());
    for (size_t j = 0; j < depth; ++j) offsets[j] = rows[0][j] - rows[1][j];
    kernels::dot_products(offsets.data(), 1, depth, panels.view(), expected.data(), 0);
    ASSERT_EQ(found, expected);
  });
}

template <class T>
void expect_products_of_packed_columns(double tolerance) {
  for_each_shape({1}, [&](const Matrix& columns, const Matrix&) {
    const size_t width = columns.rows();
    const size_t count = columns.columns();
    const Matrix rows = gaussian_matrix(count, width, 4);
    const Array<double> center = uniform_values(width, -1, 1, 5);
    const Array<double> scales = uniform_values(count, 0, 2, 6);
    Panels<T> packed;
    kernels::pack_columns(rows.data(), count, width, center.data(), scales.data(), packed);
    Matrix gram(round_up(width, 8), round_up(width, 8));
    gram.fill(1);
    for (size_t first = 0; first < width; first += 24)
      kernels::add_gram(packed.view(), first, std::min(first + 24, width), gram.data());
    for (size_t i = 0; i < width; ++i) {
      for (size_t j = 0; j <= i; ++j) {
        double expected = 1;
        for (size_t t = 0; t < count; ++t)
          expected += scales[t] * scales[t] * (rows[t][i] - center[i]) * (rows[t][j] - center[j]);
        ASSERT_NEAR(gram[i][j], expected, tolerance);
      }
    }
  });
}

TEST(GramKernel, AddsProductsOfPackedColumnsInBands) {
  expect_products_of_packed_columns<double>(1e-11);
  expect_products_of_packed_columns<float>(2e-3);
}

double plain_log_density(const double* point, size_t depth, const kernels::Gaussian& gaussian) {
  double squares = 0;
  const double* entry = gaussian.whitening;
  for (size_t i = 0; i < depth; ++i) {
    double whitened = 0;
    for (size_t j = gaussian.diagonal ? i : 0; j <= i; ++j)
      whitened += *entry++ * (point[j] - gaussian.mean[j]);
    squares += whitened * whitened;
  }
  return gaussian.log_scale - squares / 2;
}

TEST(GaussianKernels, LogDensitiesAreTheSameAloneAsInABatch) {
  for (const bool diagonal : {true, false}) {
    for_each_shape({1}, [&](const Matrix& near, const Matrix& means) {
      const size_t depth = near.columns();
      const Matrix points = rescaled(near, 1, 1e9);
      const Matrix mean = rescaled(means, 1, 1e9);
      const Array<double> whitening = uniform_values(diagonal ? depth : depth * (depth + 1) / 2, -1, 1, 7);
      const kernels::Gaussian gaussian{mean[0], whitening.data(), diagonal, -3.5};
      Array<double> scratch(depth * PanelsView<double>::kStep);
      Array<double> batch(PanelsView<double>::padded(points.rows()));
      kernels::gaussian_log_densities(Panels<double>::of_rows(points.data(), points.rows(), depth).view(),
                                      gaussian, batch.data(), scratch.data());
      for (size_t i = 0; i < points.rows(); ++i) {
        double alone = 0;
        kernels::gaussian_log_densities(Panels<double>::of_rows(points[i], 1, depth).view(), gaussian, &alone,
                                        scratch.data());
        ASSERT_NEAR(batch[i], plain_log_density(points[i], depth, gaussian), 1e-10);
        ASSERT_EQ(alone, batch[i]);
      }
    });
  }
}

TEST(GaussianKernels, OnePointUnderManyGaussiansGivesTheSameBits) {
  for (const bool diagonal : {true, false}) {
    for_each_shape({1, 3, 17}, [&](const Matrix& points, const Matrix& means) {
      const size_t depth = points.columns();
      const Matrix rows =
          gaussian_matrix(means.rows(), 1 + depth + (diagonal ? depth : depth * (depth + 1) / 2), 7);
      const auto gaussians = Panels<double>::of_rows(rows.data(), rows.rows(), rows.columns());
      Array<double> scratch(depth * PanelsView<double>::kStep);
      Array<double> all(PanelsView<double>::padded(rows.rows()));
      kernels::point_log_densities(points[0], depth, gaussians.view(), diagonal, all.data(), scratch.data());
      for (size_t c = 0; c < rows.rows(); ++c) {
        double alone = 0;
        kernels::gaussian_log_densities(Panels<double>::of_rows(points[0], 1, depth).view(),
                                        {rows[c] + 1, rows[c] + 1 + depth, diagonal, rows[c][0]}, &alone,
                                        scratch.data());
        ASSERT_EQ(all[c], alone);
      }
    });
  }
}

TEST(GaussianKernels, NormalizeLogsAndFindTheFirstLargest) {
  for_each_shape(kRowCounts, [](const Matrix& points, const Matrix& components) {
    const size_t count = points.rows();
    const size_t k = components.rows();
    // Whole numbers make ties, and the offset would underflow a plain exponential.
    Matrix logs = gaussian_matrix(k, PanelsView<double>::padded(count), 8);
    for (double& term : logs) term = std::round(term * points.columns()) - 5000;
    if (k > 1) logs[1][0] = -HUGE_VAL;
    Array<uint32_t> largest(count);
    kernels::largest_terms(logs.data(), k, count, logs.columns(), largest.data());
    Matrix shares = logs;
    Array<double> log_sums(logs.columns());
    kernels::normalize_logs(shares.data(), k, count, logs.columns(), log_sums.data());

    for (size_t i = 0; i < count; ++i) {
      Array<double> column;
      for (size_t c = 0; c < k; ++c) column.push_back(logs[c][i]);
      double sum = 0;
      for (const double term : column) sum += std::exp(term + 5000);
      ASSERT_EQ(largest[i], std::max_element(column.begin(), column.end()) - column.begin());
      ASSERT_NEAR(log_sums[i], std::log(sum) - 5000, 1e-11);
      uint32_t largest_alone = 0;
      double log_sum_alone = 0;
      kernels::largest_terms(column.data(), k, 1, 1, &largest_alone);
      kernels::normalize_logs(column.data(), k, 1, 1, &log_sum_alone);
      ASSERT_EQ(largest_alone, largest[i]);
      ASSERT_EQ(log_sum_alone, log_sums[i]);
      for (size_t c = 0; c < k; ++c) {
        ASSERT_NEAR(shares[c][i], std::exp(logs[c][i] + 5000) / sum, 1e-14);
        ASSERT_EQ(column[c], shares[c][i]);
      }
    }
  });
}

TEST(MemberKernels, ListTheSharesWithinReach) {
  for_each_shape(kRowCounts, [](const Matrix& points, const Matrix& components) {
    constexpr double kReach = 4.5;
    const size_t count = points.rows();
    const size_t k = components.rows();
    Matrix logs = gaussian_matrix(k, PanelsView<double>::padded(count), 8);
    for (double& term : logs) term = std::round(term * points.columns()) - 5000;
    if (k > 1) logs[1][0] = -HUGE_VAL;
    const Array<double> weights = uniform_values(count, 1, 3, 9);
    kernels::Members members;
    const double total = kernels::find_members(logs.data(), k, count, weights.data(), kReach, members);

    Matrix found(k, count);
    for (size_t c = 0; c < k; ++c) {
      for (size_t m = 0; m < members[c].points.size(); ++m)
        found[c][members[c].points[m]] += members[c].weights[m];
    }
    Matrix expected(k, count);
    double expected_total = 0;
    for (size_t i = 0; i < count; ++i) {
      double largest = -HUGE_VAL;
      for (size_t c = 0; c < k; ++c) largest = std::max(largest, logs[c][i]);
      double sum = 0;
      for (size_t c = 0; c < k; ++c)
        sum += expected[c][i] = logs[c][i] > largest - kReach ? std::exp(logs[c][i] - largest) : 0;
      for (size_t c = 0; c < k; ++c) expected[c][i] *= weights[i] / sum;
      expected_total += weights[i] * (largest + std::log(sum));
    }
    ASSERT_TRUE(all_close(found, expected, 1e-14));
    ASSERT_NEAR(total, expected_total, 1e-8);
  });
}

TEST(MemberKernels, SumAndPackTheOffsetsOfMembers) {
  for (const size_t width : {8, 24}) {
    const Matrix rows = gaussian_matrix(150, width, 1);
    Array<uint32_t> points;
    for (uint32_t i = 1; i < rows.rows(); i += 2) points.push_back(i);
    const Array<double> weights = uniform_values(points.size(), 0, 2, 2);
    for_each_target([&] {
      Array<double> sums(width, 1);
      Array<double> packed_sums(width, 1);
      Array<double> squares(width, 1);
      Panels<double> packed;
      kernels::add_member_squares(rows.data(), width, {points, weights.data()}, rows[0], sums.data(),
                                  squares.data());
      kernels::pack_members(rows.data(), width, {points, weights.data()}, rows[0], packed_sums.data(),
                            packed);
      ASSERT_EQ(sums, packed_sums);
      for (size_t j = 0; j < width; ++j) {
        double sum = 1;
        double square = 1;
        for (size_t m = 0; m < points.size(); ++m) {
          const double offset = rows[points[m]][j] - rows[0][j];
          sum += weights[m] * offset;
          square += weights[m] * offset * offset;
          ASSERT_EQ(packed.point(j)[m * packed.kWidth], offset * std::sqrt(weights[m]));
        }
        ASSERT_NEAR(sums[j], sum, 1e-11);
        ASSERT_NEAR(squares[j], square, 1e-11);
      }
    });
  }
}

TEST(DistanceKernels, ALeafHasTheBitsOfTheReferenceDistance) {
  for_each_shape({1}, [](const Matrix& points, const Matrix& rows) {
    const size_t count = points.rows();
    const size_t depth = points.columns();
    if (count > 64 || depth > 9) return;
    const Matrix query = rescaled(rows, 1.1);
    const double bound = kernels::squared_distance(query[0], points[count / 2], depth);
    Array<double> sums(round_up(count, 8));
    const uint64_t within = kernels::distances_within(
        query[0], Panels<double>::of_rows(points.data(), count, depth).view(), bound, sums.data());
    for (size_t i = 0; i < count; ++i) {
      ASSERT_EQ(sums[i], kernels::squared_distance(query[0], points[i], depth));
      ASSERT_EQ((within >> i & 1) != 0, sums[i] <= bound);
    }
  });
}

TEST(SparseKernels, AgreeWithTheDenseOnes) {
  for_each_shape({1}, [](const Matrix& points, const Matrix& rows) {
    const size_t depth = points.columns();
    const size_t room = PanelsView<float>::padded(points.rows());
    Array<float> row(depth);
    Array<uint32_t> columns;
    for (uint32_t j = 1; j < depth; j += 3) {
      columns.push_back(j);
      row[j] = static_cast<float>(rows[0][j]);
    }
    const auto panels = Panels<float>::of_rows(points.data(), points.rows(), depth);
    Array<float> dense(room);
    Array<float> sparse(room);
    kernels::dot_products(row.data(), 1, depth, panels.view(), dense.data(), room);
    kernels::sparse_dot_products(row.data(), columns, panels.view(), sparse.data());
    ASSERT_TRUE(all_close(sparse, dense, 1e-5));

    Panels<float> boxes(points.rows(), 2 * depth);
    for (size_t i = 0; i < points.rows(); ++i) {
      Array<double> box(points[i], points[i + 1]);
      for (size_t j = 0; j < depth; ++j) box.push_back(points[i][j] + 0.5);
      boxes.set_point(i, box.data());
    }
    Array<float> from_zero(room);
    kernels::box_distances(Array<float>(depth).data(), boxes.view(), from_zero.data());
    kernels::box_distances(row.data(), boxes.view(), dense.data());
    kernels::sparse_box_distances(row.data(), columns, boxes.view(), from_zero.data(), sparse.data());
    ASSERT_TRUE(all_close(sparse, dense, 1e-4));
  });
}

TEST(SparseKernels, FindTheNextSmallValue) {
  for_each_shape({1}, [](const Matrix& points, const Matrix& /*rows*/) {
    const size_t count = points.rows();
    Array<float> values(PanelsView<float>::padded(count), -9);
    for (size_t i = 0; i < count; ++i) values[i] = std::round(static_cast<float>(points[i][0]));
    for (size_t at = 0; at <= count; ++at) {
      size_t expected = at;
      while (expected < count && values[expected] > -2) ++expected;
      ASSERT_EQ(std::min(kernels::first_at_most(values.data(), at, count, -2), count), expected);
    }
  });
}

}  // namespace
}  // namespace pgu::test
