// What k-means, mixtures and PCA report, against plain arithmetic on the rows.

#include <numbers>

#include "model/linear_map.h"
#include "model/mixture.h"
#include "unit/checks.h"
#include "unit/method_cases.h"

namespace pgu::test {
namespace {

double plain_sse(const Model& model, const Table& table) {
  const Matrix centers = model.feature_centers();
  double sse = 0;
  for (size_t i = 0; i < table.rows(); ++i) {
    double least = HUGE_VAL;
    for (size_t c = 0; c < centers.rows(); ++c)
      least = std::min(least, plain_squared_distance(table.values[i], centers[c], centers.columns()));
    sse += table.weight(i) * least;
  }
  return sse;
}

// Standardizing such rows blows the noise up until k-means cuts through it instead.
TEST(Mixture, FindsGaussiansThatLieApartInOneColumnOnly) {
  for (const size_t k : {3, 4, 5, 8}) {
    for (const size_t width : {2, 5}) {
      Table table = point_table(gaussian_matrix(600 * k, width, k));
      for (size_t i = 0; i < table.rows(); ++i) table.values[i][0] += 10.0 * static_cast<double>(i % k);
      // Of unit Gaussians with equal shares that do not overlap.
      const double likelihood = -std::log(static_cast<double>(k)) -
                                static_cast<double>(width) * (1 + std::log(2 * std::numbers::pi)) / 2;
      for (const char* covariance : {"full", "diag"}) {
        SCOPED_TRACE(formatted("{} in {}, {}", k, width, covariance));
        EXPECT_NEAR(fact(fit_model({"gmm", k, {{"covariance", covariance}}}, table), "log_likelihood"),
                    likelihood, 0.08);
        EXPECT_EQ(fit_model({"gmm", std::nullopt, {{"covariance", covariance}}}, table).body->k(), k);
      }
    }
  }
}

TEST(KMeans, CentersAreTheMeansOfTheirRowsAndSseTheirError) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Table table = point_table(blobs(400, 1 + 3 * seed, 4, seed, 1));
    table.weights = uniform_values(table.rows(), 0.1, 3, seed);
    const Model model = fit_model({"kmeans", 6}, table);
    const std::vector<int> numbers = cluster_numbers(model, table);
    Array<double> weights(6);
    for (size_t i = 0; i < table.rows(); ++i) weights[numbers[i] - 1] += table.weight(i);
    Matrix means(6, table.values.columns());
    for (size_t i = 0; i < table.rows(); ++i) {
      for (size_t j = 0; j < means.columns(); ++j)
        means[numbers[i] - 1][j] += table.values[i][j] * table.weight(i) / weights[numbers[i] - 1];
    }
    EXPECT_TRUE(all_close(model.feature_centers(), means, 1e-10));
    EXPECT_TRUE(std::is_sorted(weights.rbegin(), weights.rend()));
    EXPECT_NEAR(fact(model, "sse") / plain_sse(model, table), 1, 1e-10);
  }
}

TEST(KMeans, SseIsRightWhenWeightsDifferByManyOrdersOfMagnitude) {
  for (const double heavy : {1e6, 1e12, 1e18}) {
    for (uint64_t seed = 0; seed < 10; ++seed) {
      Table table = point_table(blobs(40, 2, 2, seed));
      table.weights.assign(table.rows(), 1);
      table.weights[0] = table.weights[1] = heavy;
      const Model model = fit_model({"kmeans", 2}, table);
      ASSERT_NEAR(fact(model, "sse") / plain_sse(model, table), 1, 1e-4) << heavy << ", seed " << seed;
    }
  }
}

TEST(KMeans, FindsTightClustersBesideARemoteRow) {
  for (const double far : {1e6, 1e12, 1e30, 1e99}) {
    const Table table = point_table(matrix_of({{0}, {1}, {10}, {11}, {20}, {21}, {far}}));
    EXPECT_EQ(fit_model({"kmeans", 4}, table).feature_centers(), matrix_of({{0.5}, {10.5}, {20.5}, {far}}))
        << far;
  }
}

TEST(Mixture, MoreStepsNeverLowerTheLikelihood) {
  const Value start = Value::List{Value::List{0, 0}, Value::List{0.5, 0}, Value::List{0, 0.5}};
  for (const std::string_view covariance : kCovarianceNames) {
    for (uint64_t seed = 0; seed < 4; ++seed) {
      const Table table = point_table(blobs(300, 2, 4, seed, 1.5));
      Array<double> likelihoods;
      for (int steps = 1; steps <= 25; ++steps) {
        const FitCall call{
            "gmm", 3, {{"covariance", covariance}, {"init", start}, {"tol", 0}, {"max_iter", steps}}};
        likelihoods.push_back(fact(fit_model(call, table), "log_likelihood"));
        ASSERT_GE(likelihoods.back(), likelihoods[std::max(steps - 2, 0)] - 1e-10) << covariance << steps;
      }
      EXPECT_GT(likelihoods.back(), likelihoods.front());
    }
  }
}

TEST(Mixture, TheLikelihoodIsThatOfItsComponentsInOriginalUnits) {
  Table table = row_table({{"a"}, {"b"}}, rescaled(blobs(300, 2, 3, 1, 2), 50, 1000));
  table.weights = uniform_values(table.rows(), 1, 3, 1);
  for (const std::string_view covariance : kCovarianceNames) {
    const Model model = fit_model({"gmm", 3, {{"covariance", covariance}}}, table);
    const auto& mixture = dynamic_cast<const Mixture&>(*model.body);
    const Matrix means = model.feature_centers();
    double sum = 0;
    double weight = 0;
    for (size_t i = 0; i < table.rows(); ++i) {
      double density = 0;
      for (uint32_t label = 0; label < 3; ++label) {
        const Matrix spread = mixture.feature_covariance(model.encoding, label, never_cancel);
        const double x = table.values[i][0] - means[model.clusters->number(label) - 1][0];
        const double y = table.values[i][1] - means[model.clusters->number(label) - 1][1];
        const double determinant = spread[0][0] * spread[1][1] - spread[0][1] * spread[1][0];
        const double form =
            (spread[1][1] * x * x - 2 * spread[0][1] * x * y + spread[0][0] * y * y) / determinant;
        density += mixture.parameters().weights[label] * std::exp(-form / 2) /
                   (2 * std::numbers::pi * std::sqrt(determinant));
      }
      sum += table.weight(i) * std::log(density);
      weight += table.weight(i);
    }
    EXPECT_NEAR(fact(model, "log_likelihood"), sum / weight, 1e-10) << covariance;
  }
}

TEST(Pca, ScoresAreUncorrelatedWithTheStatedVariancesAndRebuildTheRows) {
  for (const size_t width : {3, 48, 49, 70}) {
    const Table table = point_table(rescaled(blobs(200, width, 5, 1, 2), 1, 1e5));
    const Model model = fit_model({"pca", width}, table);
    const auto& map = dynamic_cast<const LinearMap&>(*model.body);
    ASSERT_EQ(map.k(), width);
    const Matrix scores = projections(model, table);
    Matrix covariance(width, width);
    Matrix expected(width, width);
    Matrix rebuilt(table.rows(), width);
    for (size_t i = 0; i < table.rows(); ++i) {
      map.reconstruct(scores[i], rebuilt[i]);
      for (size_t a = 0; a < width; ++a) {
        expected[a][a] = map.parameters().variances[a];
        for (size_t b = 0; b < width; ++b) covariance[a][b] += scores[i][a] * scores[i][b] / 199;
      }
    }
    EXPECT_TRUE(all_close(covariance, expected, 1e-8));
    EXPECT_TRUE(all_close(rebuilt, table.values, 1e-8));
  }
}

TEST(Pca, RoundingDoesNotAddComponents) {
  for (const size_t width : {5, 60}) {
    for (const double offset : {0.0, 1e9})
      EXPECT_EQ(
          fit_model({"pca", 5}, point_table(rescaled(gaussian_matrix(4, width, 1), 1, offset))).body->k(),
          3U);
  }
}

}  // namespace
}  // namespace pgu::test
