// The projected search for the nearest center, against the plain one.

#include "neighbors/center_search.h"

#include <gtest/gtest.h>

#include "linalg/dense.h"
#include "unit/support.h"

namespace pgu::test {
namespace {

constexpr size_t kWidth = 200;
constexpr size_t kCenters = 300;

// Near a subspace of twelve dimensions.
Matrix flat_rows(Context& context, size_t rows, double noise, uint64_t seed) {
  Matrix flat = multiply(context, gaussian_matrix(rows, 12, seed), gaussian_matrix(12, kWidth, 1));
  const Matrix off = gaussian_matrix(rows, kWidth, ~seed);
  for (size_t i = 0; i < flat.size(); ++i) flat.data()[i] += noise * off.data()[i];
  return flat;
}

void expect_plain_answers(const CenterSearch& search, const Matrix& rows) {
  NearestCenter::Scratch scratch;
  std::vector<uint32_t> labels(rows.rows());
  std::vector<double> squared(rows.rows());
  search.find_all(rows.data(), rows.rows(), labels.data(), squared.data(), scratch);
  std::vector<uint32_t> plain_labels = labels;
  std::vector<double> plain_squared = squared;
  NearestCenter(search.centers())
      .find_all(rows.data(), rows.rows(), plain_labels.data(), plain_squared.data(), scratch);
  EXPECT_EQ(labels, plain_labels);
  EXPECT_EQ(squared, plain_squared);
  for (size_t i = 0; i < rows.rows(); i += 7) EXPECT_EQ(search.find(rows[i], scratch), plain_labels[i]);
}

TEST(CenterSearch, AgreesNearAndFarFromTheLeadingDirections) {
  Sandbox sandbox;
  for (const auto& [factor, offset] : {std::pair(1.0, 0.0), {1e-80, 0}, {1e80, 1e86}}) {
    const CenterSearch search(sandbox.context,
                              rescaled(flat_rows(sandbox.context, kCenters, 0.5, 2), factor, offset));
    ASSERT_TRUE(search.projects());
    for (const double noise : {0.0, 1.0, 30.0, 1e14})
      expect_plain_answers(search, rescaled(flat_rows(sandbox.context, 70, noise, 3), factor, offset));
  }
}

TEST(CenterSearch, TellsCentersThatDifferOnlyOffTheDirectionsOrNotAtAll) {
  Sandbox sandbox;
  Matrix centers = flat_rows(sandbox.context, kCenters, 0.1, 2);
  for (size_t c = 1; c < kCenters; c += 2) {
    centers.set_row(c, centers[c - 1]);
    centers[c][c % kWidth] += c % 3 == 0 ? 0 : 1e-9;
  }
  const CenterSearch search(sandbox.context, centers);
  ASSERT_TRUE(search.projects());
  expect_plain_answers(search, centers);
  expect_plain_answers(search, flat_rows(sandbox.context, 100, 1, 4));
}

TEST(CenterSearch, DoesNotProjectCentersThatFillTheirSpace) {
  Sandbox sandbox;
  EXPECT_FALSE(CenterSearch(sandbox.context, gaussian_matrix(kCenters, kWidth, 1)).projects());
}

}  // namespace
}  // namespace pgu::test
