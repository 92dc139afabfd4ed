// Fast paths for odd shapes, against the plain paths.

#include <gtest/gtest.h>

#include <set>

#include "unit/checks.h"
#include "unit/support.h"

namespace pgu::test {
namespace {

TEST(FewWideRows, GiveTheComponentsOfTheirCovariance) {
  for (const size_t rows : {2, 30, 70}) {
    Table table = point_table(rescaled(blobs(rows, 90, 4, 1, 2), 1, 1e4));
    table.weights = uniform_values(rows, 1, 3, 2);
    for (const FitCall& call :
         {FitCall{"pca", 3}, FitCall{"pca", std::nullopt, {{"variance", 1}, {"scale", "standard"}}}}) {
      // A sketch holds the covariance.
      Sandbox sandbox;
      const Value::Object reading = call.n ? Value::Object() : Value::Object{{"scale", "standard"}};
      const Model plain =
          decode(fit_sketches(sandbox.context, call, {fit_bytes({"sketch", std::nullopt, reading}, table)}));
      const Model model = fit_model(call, table);
      EXPECT_EQ(model.body->k(), std::min<size_t>(rows - 1, call.n ? 3 : 90));
      EXPECT_TRUE(all_close(projections(model, table), projections(plain, table), 1e-7)) << rows;
    }
  }
}

TEST(ManyCenters, FindEachOfManyBlobs) {
  constexpr size_t kBlobs = 520;
  const Table table = point_table(blobs(12 * kBlobs, 6, kBlobs, 1, 30));
  // About its own mean, each blob of twelve rows has 11 times 6 in squares.
  const double planted = 66.0 * kBlobs;
  EXPECT_LT(fact(fit_model({"kmeans", kBlobs}, table), "sse"), 1.05 * planted);
  EXPECT_EQ(fit_model({"kmeans", kBlobs, {{"effort", "quick"}}}, table).body->k(), kBlobs);
}

TEST(ManyWideCenters, HaveTheSizesAndErrorOfTheirRows) {
  const Table table = point_table(blobs(900, 450, 5, 1));
  const Model model = fit_model({"kmeans", 300, {{"effort", "quick"}}}, table);
  const std::vector<int> numbers = cluster_numbers(model, table);
  const Matrix centers = model.feature_centers();
  double sse = 0;
  for (size_t i = 0; i < table.rows(); ++i)
    sse += plain_squared_distance(table.values[i], centers[numbers[i] - 1], 450);
  EXPECT_NEAR(fact(model, "sse"), sse, 1e-9 * sse);
  for (const uint32_t label : model.clusters->labels())
    EXPECT_EQ(model.clusters->size(label), std::ranges::count(numbers, model.clusters->number(label)));
}

TEST(ManyWideLandmarks, KeepTheirClustersUnderTheApproximateSearch) {
  const Table table = point_table(blobs(9000, 56, 6, 1, 2));
  for (const FitCall& call : {FitCall{"hdbscan"}, FitCall{"spectral", 6}}) {
    const std::vector<int> numbers = cluster_numbers(fit_model(call, table), table);
    EXPECT_EQ(std::set(numbers.begin(), numbers.end()), (std::set{1, 2, 3, 4, 5, 6})) << call.method;
    EXPECT_TRUE(std::equal(numbers.begin() + 6, numbers.end(), numbers.begin())) << call.method;
  }
}

}  // namespace
}  // namespace pgu::test
