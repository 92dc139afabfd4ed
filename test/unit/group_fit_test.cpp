#include <gtest/gtest.h>

#include "unit/support.h"

namespace pgu::test {
namespace {

TEST(GroupFit, SkipsAndCountsIncompleteRows) {
  const Table table =
      point_table(matrix_of({{5, kMissing}, {0, 0}, {0, 2}, {10, 0}, {10, 2}, {HUGE_VAL, 1}}));
  const Model model = fit_model({"kmeans", 2}, table);
  EXPECT_EQ(model.feature_centers(), matrix_of({{0, 1}, {10, 1}}));
  EXPECT_EQ(fact(model, "sse"), 4);
  EXPECT_EQ(fact(model, "rows_skipped"), 2);
  EXPECT_EQ(cluster_numbers(model, table), (std::vector{-1, 1, 1, 2, 2, -1}));
}

}  // namespace
}  // namespace pgu::test
