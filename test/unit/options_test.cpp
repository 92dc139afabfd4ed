#include "methods/kmeans/search_options.h"
#include "unit/checks.h"

namespace pgu::test {
namespace {

using List = Value::List;

TEST(Options, AreReadInAnyLetterCaseAndNullIsAbsent) {
  const auto options = options_of({"gmm",
                                   3,
                                   {{"Covariance", "DIAG"},
                                    {"seed", 7},
                                    {"tol", 0},
                                    {"restarts", Value()},
                                    {"log", List{"a", 2}},
                                    {"exclude", "b"}}});
  EXPECT_EQ(options->n, 3U);
  EXPECT_EQ(options->numbers.at("covariance"), 1);
  EXPECT_EQ(options->seed, 7U);
  EXPECT_EQ(options->given(kTol), 0);
  EXPECT_FALSE(options->given(kRestarts));
  EXPECT_EQ(options->read.log, (std::vector<std::string>{"a", "2"}));
  EXPECT_EQ(options->read.exclude, std::vector<std::string>{"b"});
}

TEST(Options, ABadValueIsRefusedByName) {
  const Value::Object bad = {
      {"seed", 0.5},      {"seed", "1"},        {"scale", "minmax"},   {"log", List{true}},
      {"missing", 0},     {"columns", false},   {"metric", 1},         {"restarts", 0},
      {"max_iter", 1e10}, {"tol", -1},          {"tol", HUGE_VAL},     {"k_max", 65537},
      {"init", List{}},   {"init", 3},          {"init", List{1e101}}, {"init", List{List{1, 2}, List{3}}},
      {"whiten", true},   {"clusters", Value()}};
  for (const auto& option : bad) {
    try {
      options_of({"kmeans", std::nullopt, {option}});
      ADD_FAILURE() << option.first << " took " << option.second.describe();
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::kBadParameter);
      EXPECT_NE(std::string(error.what()).find(in_quotes(option.first)), std::string::npos) << error.what();
    }
  }
}

TEST(Options, MustAgreeWithEachOtherAndWithTheLimits) {
  EXPECT_FAULT(options_of({"kmeans", 0}), kBadParameter);
  EXPECT_FAULT(options_of({"kmeans", kMaxClusters + 1}), kLimit);
  EXPECT_FAULT(options_of({"kmeans", std::nullopt, {{"k_min", 5}, {"k_max", 4}}}), kBadParameter);
  EXPECT_FAULT(options_of({"kmeans", 1, {{"init", List{1, 2}}}}), kBadParameter);
  EXPECT_FAULT(options_of({"pca", std::nullopt, {{"variance", 0}}}), kBadParameter);
  EXPECT_FAULT(parse_options(method_named("pca"), 1, List{}, never_cancel), kBadParameter);
}

TEST(Options, InitTakesCentersOrAClusteringModel) {
  const auto with_init = [](const Value& init) {
    return options_of({"kmeans", std::nullopt, {{"init", init}}});
  };
  const Table table = row_table({{"age"}}, matrix_of({{50}, {50}, {10}}));
  EXPECT_EQ(with_init(List{List{1, 2}, List{3, 4}})->init_centers, matrix_of({{1, 2}, {3, 4}}));
  const auto from_model = with_init(fit_bytes({"kmeans", 2}, table));
  EXPECT_TRUE(all_close(from_model->init_centers, matrix_of({{50}, {10}}), 1e-12));
  EXPECT_EQ(from_model->init_features, std::vector<std::string>{"age"});
  EXPECT_FAULT(with_init(fit_bytes({"pca", 1}, table)), kBadParameter);
  EXPECT_FAULT(with_init("k-means++"), kBadParameter);
}

}  // namespace
}  // namespace pgu::test
