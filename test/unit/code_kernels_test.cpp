#include "kernels/codes.h"
#include "unit/checks.h"
#include "unit/simd_targets.h"

namespace pgu::test {
namespace {

using kernels::kCodePanel;
using kernels::kCodeQueries;

std::vector<float> float_values(size_t count, uint64_t seed) {
  const Array<double> values = uniform_values(count, -1, 1, seed);
  return {values.begin(), values.end()};
}

void expect_exact_products(size_t count, size_t depth, const std::function<int(int most)>& draw) {
  const size_t padded = round_up(count, kCodePanel);
  MatrixOf<int16_t> queries(kCodeQueries, depth);
  for (int16_t& value : queries) value = static_cast<int16_t>(draw(INT16_MAX));
  std::vector<int8_t> codes(padded * depth);
  for (int8_t& value : codes) value = static_cast<int8_t>(draw(INT8_MAX));
  const std::vector<float> scales = float_values(padded, 1);
  const int16_t* const rows[] = {queries[0], queries[1], queries[2], queries[3]};
  MatrixOf<float> out(kCodeQueries, padded);
  kernels::code_products(rows, codes.data(), scales.data(), count, depth, out.data(), padded);
  for (size_t q = 0; q < kCodeQueries; ++q) {
    for (size_t p = 0; p < count; ++p) {
      int64_t sum = 0;
      for (size_t j = 0; j < depth; ++j)
        sum += int64_t{queries[q][j]} * codes[kernels::code_offset(p, j, depth)];
      ASSERT_EQ(out[q][p], scales[p] * static_cast<float>(sum)) << count << " by " << depth;
    }
  }
}

TEST(CodeKernels, ProductsAreExact) {
  for_each_target([] {
    Random random(1);
    for (const size_t count : {1, 16, 17, 45}) {
      for (const size_t depth : {2, 10, 128})
        expect_exact_products(count, depth,
                              [&](int most) { return static_cast<int>(most * random.symmetric()); });
    }
    expect_exact_products(3, kernels::kMostCodeDepth, [](int most) { return most; });
  });
}

TEST(CodeKernels, SelectsWhatIsBelowTheLimit) {
  for_each_target([] {
    for (const size_t count : {1, 15, 64, 65, 200}) {
      const std::vector<float> terms = float_values(round_up(count, kCodePanel), 1);
      const std::vector<float> products = float_values(terms.size(), 2);
      std::vector<uint32_t> expected;
      for (uint32_t p = 0; p < count; ++p) {
        if (terms[p] - 2 * products[p] < 0.5F) expected.push_back(p);
      }
      std::vector<uint32_t> selected(terms.size());
      selected.resize(kernels::select_below(terms.data(), -2, products.data(), count, 0.5F, selected.data()));
      EXPECT_EQ(selected, expected);
    }
  });
}

TEST(CodeKernels, AddsDistancesToPickedRows) {
  for_each_target([] {
    for (const size_t width : {1, 8, 43}) {
      const Matrix rows = rounded_to_float(gaussian_matrix(7, width, 1));
      const std::vector<float> narrow(rows.begin(), rows.end());
      const std::vector<uint32_t> picks = {6, 0, 3, 3, 1, 5};
      std::vector<float> sums(picks.size(), 1);
      kernels::add_squared_distances(narrow.data(), narrow.data(), width, picks.data(), picks.size(),
                                     sums.data());
      for (size_t i = 0; i < picks.size(); ++i)
        EXPECT_NEAR(sums[i], 1 + plain_squared_distance(rows[0], rows[picks[i]], width), 1e-4);
      EXPECT_NEAR(kernels::squared_length(narrow.data(), width), plain_dot(rows[0], rows[0], width), 1e-4);
    }
  });
}

TEST(CodeKernels, RoundingReportsWhatItLost) {
  for_each_target([] {
    for (const size_t count : {1, 16, 37}) {
      const std::vector<float> values = float_values(count, 3);
      std::vector<int16_t> whole(count);
      const kernels::Rounding rounding = kernels::round_to_whole(values.data(), count, 127, whole.data());
      double squared = 0;
      double error = 0;
      for (size_t j = 0; j < count; ++j) {
        const double rounded = static_cast<double>(rounding.scale) * whole[j];
        EXPECT_NEAR(rounded, values[j], 0.501 * rounding.scale);
        squared += rounded * rounded;
        error += std::pow(rounded - values[j], 2);
      }
      EXPECT_EQ(std::abs(std::ranges::max(whole, {}, [](int x) { return std::abs(x); })), 127);
      EXPECT_NEAR(rounding.squared, squared, 1e-5);
      EXPECT_NEAR(rounding.squared_error, error, 1e-8);
    }
    const std::vector<float> zeros(20);
    std::vector<int16_t> whole(zeros.size(), 1);
    EXPECT_EQ(kernels::round_to_whole(zeros.data(), zeros.size(), 127, whole.data()).squared, 0);
    EXPECT_EQ(whole, std::vector<int16_t>(zeros.size()));
  });
}

}  // namespace
}  // namespace pgu::test
