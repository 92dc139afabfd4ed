// Fits large enough to start threads, draw samples and spill.

#include <deque>
#include <filesystem>
#include <set>

#include "methods/kmeans/search.h"
#include "model/mixture.h"
#include "unit/checks.h"
#include "unit/method_cases.h"

namespace pgu::test {
namespace {

size_t threads_in_process() {
  const std::filesystem::directory_iterator tasks("/proc/self/task");
  return static_cast<size_t>(std::distance(begin(tasks), end(tasks)));
}

// Fits plainly, then with the rows in another order, three threads and little memory. Returns the model.
Model expect_same_bytes_under_pressure(const FitCall& call, const Table& table, bool any_order = true) {
  Sandbox roomy;
  const std::string expected = fit_bytes(roomy.context, call, table);
  EXPECT_EQ(roomy.host.writes, 0U);

  const size_t threads_before = threads_in_process();
  Sandbox tight(128 * kKiB, 3);
  EXPECT_TRUE(same_bytes(fit_bytes(tight.context, call, any_order ? shuffled(table, 1) : table), expected));
  EXPECT_GE(threads_in_process(), threads_before + 2);
  EXPECT_GT(tight.host.reads, 0U);
  EXPECT_EQ(tight.context.pool().used(), 0U);
  return decode(expected);
}

void expect_sizes_equal_reassignment(const Model& model, const Table& table) {
  Array<double> sizes(model.body->k() + 1);
  for (const int number : cluster_numbers(model, table)) ++sizes.at(number);
  for (size_t label = 0; label < sizes.size(); ++label)
    EXPECT_EQ(model.clusters->size(label), sizes[model.clusters->number(label)]);
}

// Rows in each of `k` groups from blobs() get one cluster, and a different one from the other groups.
void expect_groups_found(const Model& model, const Table& table, size_t k) {
  const std::vector<int> numbers = cluster_numbers(model, table);
  EXPECT_EQ(std::set<int>(numbers.begin(), numbers.end()).size(), k);
  for (size_t i = k; i < numbers.size(); ++i) ASSERT_EQ(numbers[i], numbers[i % k]) << "row " << i;
}

TEST(LargeFits, KMeansOnOverlappingGroups) {
  const Table table = point_table(blobs(80000, 4, 12, 1, 2));
  ASSERT_GT(table.rows(), 8 * search_rows(10)) << "the search would not sample";
  expect_sizes_equal_reassignment(expect_same_bytes_under_pressure({"kmeans", 10}, table), table);
}

TEST(LargeFits, KMeansChoosingKOnWeightedRowsWithCategories) {
  Table table = mixed_table(40000, 1);
  table.weights = uniform_values(table.rows(), 0.01, 1, 1);
  table.weights[77] = 500;
  const Model model = expect_same_bytes_under_pressure({"kmeans", std::nullopt, {{"k_max", 6}}}, table);
  expect_sizes_equal_reassignment(model, table);
}

TEST(LargeFits, KMeansKeepsASmallRemoteCluster) {
  Table table = point_table(blobs(100000, 2, 3, 1));
  for (size_t i = 0; i < 3; ++i) table.values[i][0] += 1e4;
  const Model model = expect_same_bytes_under_pressure({"kmeans", 4}, table);
  EXPECT_EQ(model.clusters->size(model.clusters->labels().back()), 3);
}

TEST(LargeFits, KMeansOnWideRowsSearchesASubspace) {
  Table table = point_table(rounded_to_float(blobs(4000, 260, 24, 1, 1)));
  table.source.single_precision = true;
  expect_groups_found(expect_same_bytes_under_pressure({"kmeans", 24}, table), table, 24);

  // Only its claim on memory shows that there is a subspace: 8 MB hold its rows, but not its work as well.
  Sandbox sandbox;
  const Reservation taken =
      sandbox.context.reserve(static_cast<double>(sandbox.context.pool().available() - 8 * kMiB), "others");
  try {
    fit_bytes(sandbox.context, {"kmeans", 24}, table);
    ADD_FAILURE() << "not refused";
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("not enough memory for finding a subspace"))
        << error.what();
  }
}

TEST(LargeFits, KMeansUnderCosineAndHaversine) {
  const Table table = point_table(blobs(100000, 2, 6, 1, 8));
  for (const char* metric : {"cosine", "haversine"})
    expect_sizes_equal_reassignment(
        expect_same_bytes_under_pressure({"kmeans", 5, {{"metric", metric}}}, table), table);
}

TEST(LargeFits, MixturesOfEveryCovariance) {
  const Table table = point_table(blobs(40000, 5, 4, 1, 2));
  for (const std::string_view covariance : kCovarianceNames) {
    SCOPED_TRACE(covariance);
    const FitCall call{"gmm", 4, {{"covariance", covariance}, {"restarts", 1}}};
    expect_sizes_equal_reassignment(expect_same_bytes_under_pressure(call, table), table);
  }
}

TEST(LargeFits, AMixtureStartsOnASampleAndEndsOnAllRows) {
  const Table table = point_table(blobs(40000, 3, 3, 2));
  Sandbox sandbox(256 * kMiB, 3);
  sandbox.host.attends_every_poll = true;
  const FitCall call{"gmm", std::nullopt, {{"k_max", 4}}};
  const std::string bytes = fit_bytes(sandbox.context, call, table);
  for (const char* phase : {"fitting the mixture", "fitting the mixture on all rows"})
    EXPECT_EQ(std::count(sandbox.host.phases.begin(), sandbox.host.phases.end(), phase), 1) << phase;
  EXPECT_TRUE(same_bytes(bytes, expect_same_bytes_under_pressure(call, table).encode()));
  expect_groups_found(decode(bytes), table, 3);
}

TEST(LargeFits, Ica) {
  EXPECT_EQ(expect_same_bytes_under_pressure({"ica", 4}, point_table(blobs(30000, 12, 5, 1, 2))).body->k(),
            4U);
}

TEST(LargeFits, PcaOfRowsInOneOrder) {
  const Table table = point_table(blobs(1500, 200, 6, 1, 3));
  EXPECT_EQ(expect_same_bytes_under_pressure({"pca", 20}, table, false).body->k(), 20U);
}

TEST(LargeFits, InterleavedGroupsShareOneBudget) {
  constexpr size_t kGroups = 12;
  const Table table = mixed_table(9000, 1);
  for (const FitCall& call :
       {FitCall{"kmeans", 3}, FitCall{"pca", 2}, FitCall{"sketch", std::nullopt, {{"rows", 200}}}}) {
    Sandbox sandbox(32 * kKiB);
    std::deque<GroupFit> groups;
    std::array<std::vector<size_t>, kGroups> members;
    while (groups.size() < kGroups) groups.emplace_back(sandbox.context, options_of(call));
    for (size_t i = 0; i < table.rows(); ++i) {
      const size_t group = mix_bits(i) % kGroups;
      add_rows(groups[group], pick_rows(table, {i}));
      members[group].push_back(i);
    }
    EXPECT_GT(sandbox.host.writes, 0U);
    for (size_t group = 0; group < kGroups; ++group) {
      EXPECT_TRUE(
          same_bytes(groups[group].finish().value(), fit_bytes(call, pick_rows(table, members[group]))))
          << call.method;
    }
  }
}

}  // namespace
}  // namespace pgu::test
