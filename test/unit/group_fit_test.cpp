#include <gtest/gtest.h>

#include "linalg/minimize.h"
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

TEST(GroupFit, SaysWhenItHasNotConverged) {
  const Table table = point_table(gaussian_matrix(2000, 3, 1));
  for (const auto& [steps, notices] : {std::pair(2, 1U), {1000, 0U}}) {
    for (const char* method : {"kmeans", "gmm"}) {
      Sandbox sandbox;
      fit_bytes(sandbox.context, {method, 8, {{"max_iter", steps}}}, table);
      EXPECT_EQ(sandbox.host.notices.size(), notices) << method;
    }
  }
}

TEST(Minimize, AFailedLineSearchIsNoMinimum) {
  for (const double slope : {2.0, -2.0}) {
    Array<double> position{1};
    const Objective square = [&](const Array<double>& at, Array<double>& gradient) {
      gradient[0] = slope * at[0];
      return at[0] * at[0];
    };
    EXPECT_EQ(minimize(square, position, 1e-12, 50).converged, slope > 0);
  }
}

}  // namespace
}  // namespace pgu::test
