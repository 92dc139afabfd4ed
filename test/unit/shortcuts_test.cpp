// Fast paths for odd shapes, against the plain paths.

#include <gtest/gtest.h>

#include <set>

#include "linalg/dense.h"
#include "methods/dbscan/core_rows.h"
#include "methods/kmeans/breathing.h"
#include "methods/kmeans/seeding.h"
#include "model/mixture.h"
#include "sketch/row_collector.h"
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

// Two numbers, and a category that goes with the blob of most rows.
Table blobs_with_a_category(size_t rows, double spread) {
  Matrix values = blobs(rows, 3, 3, 1, spread);
  for (size_t i = 0; i < rows; ++i) values[i][2] = static_cast<double>(i % 5 == 0 ? i % 4 : i % 3);
  return row_table({{"x"}, {"y"}, {"kind", ColumnKind::kCategory}}, std::move(values));
}

TEST(MixtureTerms, HaveTheMeanThatTheMomentsOfTheirPointsGive) {
  const Table table = blobs_with_a_category(200, 2);
  for (const char* covariance : {"full", "diag", "tied", "spherical"}) {
    const Model model = fit_model({"gmm", 5, {{"covariance", covariance}}}, table);
    const auto& mixture = dynamic_cast<const Mixture&>(*model.body);
    const Array<size_t> numbers = gaussian_coordinates(model.encoding);
    Matrix points(0, model.encoding.width());
    for (size_t i = 0; i < table.rows(); ++i)
      points.append(point_of(model.encoding, table, i).value().data());
    Array<double> mean(points.columns());
    for (size_t i = 0; i < points.size(); ++i) mean[i % mean.size()] += points.data()[i] / 200;
    const auto product = [&](size_t a, size_t b) {
      double sum = 0;
      for (size_t i = 0; i < points.rows(); ++i)
        sum += (points[i][numbers[a]] - mean[numbers[a]]) * (points[i][numbers[b]] - mean[numbers[b]]);
      return sum / 200;
    };
    const Array<double> moments = is_diagonal(mixture.parameters().covariance)
                                      ? Array<double>{product(0, 0), product(1, 1)}
                                      : Array<double>{product(0, 0), product(1, 0), product(1, 1)};
    Scratch scratch;
    const size_t stride = PanelsView<double>::padded(points.rows());
    mixture.log_terms(points.data(), points.rows(), stride, scratch);
    for (size_t c = 0; c < mixture.k(); ++c) {
      EXPECT_NEAR(mixture.mean_log_term(c, mean.data(), moments.data(), never_cancel),
                  sum_of(std::span(scratch.values).subspan(c * stride, 200)) / 200, 1e-9)
          << covariance;
    }
  }
}

// Among components that overlap, a step gains most beyond what it is sure to.
TEST(MixtureOnAllRows, StopsOnlyOnceAStepHasGainedLittle) {
  constexpr double kTolerance = 2e-5;
  const Table table = blobs_with_a_category(20000, 1);
  const auto fit = [&](double tolerance, double steps) {
    return fit_model({"gmm", 3, {{"tol", tolerance}, {"max_iter", steps}, {"restarts", 1}}}, table);
  };
  const Model model = fit(kTolerance, 300);
  ASSERT_EQ(*find_member(model.facts, "converged"), Value(true));
  const double last_gain =
      fact(model, "log_likelihood") - fact(fit(kTolerance, fact(model, "iterations") - 1), "log_likelihood");
  EXPECT_GT(last_gain, 0);
  EXPECT_LE(last_gain, kTolerance);
}

// The first rows would hold too little of the small component to fit it, or too much or little of a heavy
// row.
TEST(MixtureOnAllRows, KeepsSmallAndHeavyGroupsThatItsFirstRowsMayLack) {
  for (const double weight : {1.0, 5000.0}) {
    Table table = point_table(blobs(60000, 2, 2, 1, 20));
    table.weights.assign(table.rows(), 1);
    for (size_t i = 0; i < 6; ++i) {
      table.values[i][0] += 1e4 - (i % 2 == 0 ? 0 : table.values[7][0] - table.values[6][0]);
      table.values[i][1] -= i % 2 == 0 ? 0 : table.values[7][1] - table.values[6][1];
      table.weights[i] = weight;
    }
    const Model model = fit_model({"gmm", 3}, table);
    const std::vector<int> numbers = cluster_numbers(model, table);
    EXPECT_EQ(std::ranges::count(numbers, numbers[0]), 6);
    EXPECT_EQ(std::set(numbers.begin(), numbers.begin() + 6).size(), 1U);
  }
}

// The largest size of a correlation between this source and a column of the scores.
double best_correlation(const Matrix& sources, size_t source, const Matrix& scores) {
  const Matrix wanted = transposed(sources);
  const Matrix found = transposed(scores);
  const size_t rows = sources.rows();
  const double sum = sum_of(std::span(wanted[source], rows));
  const double squares =
      plain_dot(wanted[source], wanted[source], rows) - sum * sum / static_cast<double>(rows);
  double best = 0;
  for (size_t c = 0; c < found.rows(); ++c)
    best = std::max(best, std::abs(plain_dot(wanted[source], found[c], rows)) /
                              std::sqrt(squares * plain_dot(found[c], found[c], rows)));
  return best;
}

// The first two sources are nearly Gaussian, and turn while the others rest. The last is in so few rows that
// an even sample would lack it.
TEST(Ica, FindsSlowAndRareSourcesAmongManyRows) {
  constexpr size_t kSources = 6;
  Random random(1);
  Matrix sources(100000, kSources);
  for (size_t i = 0; i < sources.rows(); ++i) {
    for (size_t j = 0; j + 1 < kSources; ++j) sources[i][j] = random.symmetric();
    for (size_t j = 0; j < 2; ++j) sources[i][j] += random.symmetric() + random.symmetric();
    sources[i][kSources - 1] = i < 3 ? 100 : 0;
  }
  Sandbox sandbox;
  const Table table = point_table(multiply(sandbox.context, sources, gaussian_matrix(kSources, kSources, 2)));
  const Model model = fit_model({"ica"}, table);
  EXPECT_EQ(*find_member(model.facts, "converged"), Value(true));
  const Matrix scores = projections(model, table);
  for (size_t source = 0; source < kSources; ++source)
    EXPECT_GT(best_correlation(sources, source, scores), 0.99) << source;
}

TEST(LandmarkClusters, OfATableHaveTheMeansOfTheirRowsAsCentersAndProfiles) {
  const Table table = blobs_with_a_category(600, 30);
  const Model model = fit_model({"hdbscan", 30}, table);
  const std::vector<int> numbers = cluster_numbers(model, table);
  ASSERT_GE(model.body->k(), 3U);
  const auto& clustering = dynamic_cast<const Clustering&>(*model.body);
  for (uint32_t label = 0; label < clustering.k(); ++label) {
    const double size = model.clusters->size(label);
    Array<double> center(model.encoding.width());
    double mean = 0;
    for (size_t i = 0; i < table.rows(); ++i) {
      if (std::cmp_not_equal(numbers[i], model.clusters->number(label))) continue;
      const Array<double> point = point_of(model.encoding, table, i).value();
      for (size_t j = 0; j < center.size(); ++j) center[j] += point[j] / size;
      mean += table.values[i][1] / size;
    }
    EXPECT_TRUE(all_close(std::span(clustering.centers()[label], center.size()), center, 1e-12));
    const std::vector<std::string> names = model.encoding.feature_names();
    double profiled = NAN;
    model.clusters->for_each_profile_row([&](const ClusterTable::ProfileRow& row) {
      if (row.cluster == model.clusters->number(label) && names[row.feature] == "y") profiled = row.mean;
    });
    EXPECT_NEAR(profiled, mean, 1e-10);
  }
}

TEST(CoreRows, CountedInStagesAreThoseOfAPlainCount) {
  constexpr double kSquaredRadius = 0.3;
  constexpr double kNeeded = 12;
  const Table table = point_table(gaussian_matrix(6001, 4, 1));
  Sandbox sandbox;
  RowCollector collector(sandbox.context, std::make_shared<const Layout>(table.source, ReadOptions()));
  add_rows(collector, table);
  const Dataset data = collector.dataset();
  const Landmarks sample(data, {2500, 0, 2500});
  const CoreRows cores(sample, kSquaredRadius, kNeeded);
  const Array<double> counts = cores.count_around(sample.search().points());
  for (size_t p = 0; p < sample.size(); p += 7) {
    double count = 0;
    for (size_t i = 0; i < table.rows(); ++i)
      count += plain_squared_distance(sample.point(p), table.values[i], 4) <= kSquaredRadius ? 1 : 0;
    ASSERT_EQ(std::min(counts[p], kNeeded), std::min(count, kNeeded));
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

TEST(KeptDistances, ChangeNothingInASearch) {
  constexpr size_t kRows = 3001;
  constexpr size_t kCenters = 80;
  constexpr size_t kTableBytes = kRows * kCenters * sizeof(float);
  const PointSet sample{blobs(kRows, 16, 60, 1), Array<double>(kRows, 1)};
  const auto search = [&](bool has_room) {
    Sandbox sandbox(64 * kMiB, 2);
    MemoryPool& pool = sandbox.context.pool();
    const Reservation taken(pool, has_room ? 0 : static_cast<double>(pool.available() - 2 * kTableBytes));
    const Charging charging(&pool);
    Random random(1);
    const SearchSpace<float> space(sandbox.context, sample);
    Lloyd<float> lloyd(space, kRows, seed_centers(space, kRows, kCenters, random));
    const Solution<float> found = breathe(lloyd, 60, random);
    EXPECT_EQ(pool.used() - taken.bytes() > kTableBytes, has_room);
    return std::pair(std::vector<float>(std::from_range, found.centers), found.error);
  };
  EXPECT_EQ(search(true), search(false));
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
