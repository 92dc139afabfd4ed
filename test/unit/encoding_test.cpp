// From raw rows to points: columns, missing values, scaling, categories and metrics.

#include <numbers>

#include "features/column_choice.h"
#include "sketch/merging_collector.h"
#include "sketch/readings.h"
#include "unit/checks.h"
#include "unit/simd_targets.h"

namespace pgu::test {
namespace {

using Names = std::vector<std::string>;
const Column kPlan{"plan", ColumnKind::kCategory};
const double kHalfRoot = std::sqrt(0.5);

// By way of a model's bytes, so that storing is tested too.
Encoding encoding_of(const Table& table, const Value::Object& options = {}) {
  return fit_model({"kmeans", 1, options}, table).encoding;
}

std::optional<Array<double>> encode(const Encoding& encoding, std::initializer_list<double> row) {
  return point_of(encoding, {encoding.layout().source(), matrix_of({row})}, 0);
}

testing::AssertionResult encodes(const Encoding& encoding, std::initializer_list<double> row,
                                 const Array<double>& point) {
  return all_close(encode(encoding, row).value(), point, 1e-14);
}

TEST(Encoding, ArraysStayAsTheyAreAndSkipIncompleteRows) {
  const Encoding encoding = encoding_of(point_table(matrix_of({{1, 2}, {3, 5}})));
  EXPECT_EQ(encoding.feature_names(), (Names{"f1", "f2"}));
  EXPECT_TRUE(encodes(encoding, {7, -8}, {7, -8}));
  EXPECT_FALSE(encode(encoding, {7, -HUGE_VAL}));
}

TEST(Encoding, RowsGetSampleDeviationOneAndAConstantCountsForNothing) {
  const Encoding encoding = encoding_of(
      row_table({{"age"}, {"same"}}, matrix_of({{8, 0.1}, {10, 0.1}, {12, 0.1}})), {{"scale", "standard"}});
  EXPECT_TRUE(encodes(encoding, {13, 99}, {1.5, 0}));
  EXPECT_TRUE(encodes(encoding, {kMissing, 99}, {0, 0}));
  EXPECT_FALSE(encode(encoding, {kMissing, kMissing}));
}

TEST(Encoding, ABatchOfPlainBentAndIncompleteRowsIsScaledAsEachAlone) {
  for (const size_t width : {1, 3, 13}) {
    Table table = point_table(gaussian_matrix(300, width, 1));
    for (size_t i = 0; i < table.rows(); i += 13)
      table.values[i][i % width] = i % 3 == 0 && width > 1 ? kMissing : i % 2 == 0 ? 500 : -500;
    const Encoding encoding = encoding_of(table, {{"scale", "auto"}, {"missing", "predict"}});
    Matrix expected(table.rows(), width);
    for (size_t i = 0; i < table.rows(); ++i) {
      if (encoding.raw_to_scaled(table.values[i], expected[i]))
        encoding.gap_model().fill(expected[i], GapModel::Fill::kExpected);
    }
    ASSERT_LT(std::ranges::max(expected), 20);
    for_each_target([&] {
      Matrix points(table.rows(), width);
      encoding.raw_to_points(table.values.data(), table.rows(), points.data());
      EXPECT_TRUE(all_close(points, expected, 1e-13));
    });
  }
}

TEST(Encoding, ABlockWeighsAsOneColumn) {
  const Table table =
      row_table({{"v", ColumnKind::kBlock, Unit::kPlain, 2}}, matrix_of({{-3, 6}, {0, 10}, {3, 14}}));
  EXPECT_EQ(encoding_of(table).feature_names(), (Names{"v[1]", "v[2]"}));
  EXPECT_TRUE(encodes(encoding_of(table), {5, 20}, {1, 2}));
}

TEST(Encoding, ACategoryMismatchAddsOneAndAnUnseenValueMatchesNone) {
  const Encoding encoding = encoding_of(
      row_table({kPlan, {"age"}}, matrix_of({{2, 5}, {kMissing, 5}, {1, 5}})), {{"missing", "mean"}});
  EXPECT_EQ(encoding.feature_names(), (Names{"plan=v1", "plan=v2", "plan=NULL", "age"}));
  EXPECT_TRUE(encodes(encoding, {2, 5}, {0, kHalfRoot, 0, 0}));
  EXPECT_TRUE(encodes(encoding, {kMissing, 5}, {0, 0, kHalfRoot, 0}));
  EXPECT_TRUE(encodes(encoding, {9, 5}, {0, 0, 0, 0}));
}

TEST(Encoding, ACategoryHasAtMost256ValuesBesidesNull) {
  Table table = row_table({kPlan, {"age"}}, matrix_of({{kMissing, 1}}));
  for (size_t value = 0; value < kMaxCategories; ++value)
    table.values.append(std::array{static_cast<double>(value), 1.0}.data());
  EXPECT_EQ(encoding_of(table).width(), kMaxCategories + 1);
  table.values[0][0] = -1;
  EXPECT_EQ(encoding_of(table).feature_names(), Names{"age"});
}

TEST(Encoding, FillsComeBeforeTheLogarithm) {
  const Table table = row_table({{"spend"}, kPlan, {"age"}}, matrix_of({{1, 1, 0}, {9, kMissing, 0}}));
  const Encoding encoding = encoding_of(
      table,
      {{"scale", "none"}, {"log", "SPEND"}, {"missing", Value::Object{{"spend", 0.75}, {"plan", "v0"}}}});
  EXPECT_EQ(encoding.feature_names(), (Names{"spend", "plan=v0", "plan=v1", "age"}));
  EXPECT_TRUE(encodes(encoding, {kMissing, kMissing, 3}, {std::numbers::ln2, kHalfRoot, 0, 3}));
  // The slope of asinh at 0.75 is 0.8.
  EXPECT_NEAR(encoding.log_jacobian(encode(encoding, {0.75, 1, 3})->data()), std::log(0.8), 1e-14);
}

TEST(Encoding, OptionsMustFitTheColumns) {
  const Table rows = row_table({{"age"}, kPlan}, matrix_of({{1, 1}, {kMissing, 2}}));
  const Table points = point_table(matrix_of({{1, 2, 3}}));
  EXPECT_FAULT(encoding_of(rows, {{"missing", "error"}}), kMissingValue);
  EXPECT_FAULT(encoding_of(rows, {{"log", "height"}}), kMissingColumn);
  EXPECT_FAULT(encoding_of(rows, {{"log", "plan"}}), kBadParameter);
  EXPECT_FAULT(encoding_of(rows, {{"missing", Value::Object{{"age", "old"}}}}), kBadParameter);
  EXPECT_FAULT(encoding_of(rows, {{"missing", Value::Object{{"plan", Value::List{1}}}}}), kBadParameter);
  EXPECT_FAULT(encoding_of(points, {{"log", "f4"}}), kMissingColumn);
  EXPECT_FAULT(encoding_of(points, {{"metric", "haversine"}}), kBadData);
  EXPECT_FAULT(encoding_of(point_table(Matrix(1, kMaxFeatures + 1))), kLimit);
}

TEST(Encoding, TwoSpellingsCannotGiveAColumnTwoFills) {
  EXPECT_FAULT(encoding_of(row_table({{"age"}, kPlan}, matrix_of({{1, kMissing}})),
                           {{"missing", Value::Object{{"Plan", "free"}, {"plan", "paid"}}}}),
               kBadParameter);
  EXPECT_FAULT(encoding_of(point_table(matrix_of({{1}})), {{"missing", Value::Object{{"1", 0}, {"f1", 5}}}}),
               kBadParameter);
}

TEST(Encoding, ReadingsThatDifferSayHow) {
  const Source source{Shape::kNamedRow, {{"age"}, {"spend"}}};
  try {
    require_same_reading(Layout(source, {.log = std::vector<std::string>{"age", "spend"}}),
                         Layout(source, {}));
    ADD_FAILURE() << "not refused";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), R"(option "log" is fixed when sketching: expected ["age", "spend"], got [])");
  }
}

TEST(Encoding, CosineKeepsTheDirectionOfAnyLength) {
  const Encoding encoding = encoding_of(point_table(matrix_of({{1, 2}})), {{"metric", "cosine"}});
  for (const double length : {1e-300, 1e-160, 1.0, 1e99})
    EXPECT_TRUE(encodes(encoding, {3 * length, -4 * length}, {0.6, -0.8}));
  EXPECT_FALSE(encode(encoding, {0, 0}));
  EXPECT_EQ(encoding.distance(4), 2);
  // Scaling takes these past the range in which their squares fit.
  const Encoding scaled = encoding_of(point_table(matrix_of({{-1e-90, -1e-90}, {0, 0}, {1e-90, 1e-90}})),
                                      {{"metric", "cosine"}, {"scale", "standard"}});
  EXPECT_TRUE(encodes(scaled, {3e90, -4e90}, {0.6, -0.8}));
}

TEST(Encoding, HaversineGivesMetersAndKnowsALatitudeByName) {
  const Encoding encoding =
      encoding_of(row_table({{"lat"}, {"lon"}}, matrix_of({{10, 170}})), {{"metric", "haversine"}});
  EXPECT_TRUE(encodes(encoding, {30, 90}, {0, std::sqrt(0.75), 0.5}));
  const double squared =
      plain_squared_distance(encode(encoding, {0, 179})->data(), encode(encoding, {0, -179})->data(), 3);
  EXPECT_NEAR(encoding.distance(squared), 6371008.8 * std::numbers::pi / 90, 1e-6);
  EXPECT_NEAR(encoding.squared_distance(encoding.distance(squared)), squared, 1e-15);
  Array<double> degrees(2);
  encoding.point_to_features(encode(encoding, {-45, 200})->data(), degrees.data());
  EXPECT_TRUE(all_close(degrees, std::vector{-45.0, -160.0}, 1e-12));
  EXPECT_FAULT(encode(encoding, {91, 0}), kOutOfRange);
}

TEST(ColumnChoice, LeavesIdentifiersOutUnlessNamed) {
  const std::vector<OfferedColumn> offered = {
      {{"ID"}}, {{"age"}}, {{"shop_id"}}, {{"code"}, "", true}, {{"photo"}, "bytea"}, {{"paid"}}};
  const auto choose = [&](const ReadOptions& options) {
    return choose_columns(offered, Shape::kNamedRow, options);
  };
  EXPECT_FAULT(choose({}), kWrongType);
  EXPECT_EQ(choose({.exclude = {"photo"}}).positions, (std::vector<size_t>{1, 5}));
  EXPECT_EQ(describe_left_out(choose({.exclude = {"photo"}}).source),
            "left out as identifiers: ID, shop_id, code");
  EXPECT_EQ(choose({.columns = Names{"paid", "id", "PAID"}}).positions, (std::vector<size_t>{5, 0}));
  EXPECT_FAULT(choose({.columns = Names{"height"}}), kMissingColumn);
  EXPECT_FAULT(choose({.columns = Names{}}), kBadParameter);
  EXPECT_FAULT(choose_columns({{{"age"}}, {{"age"}}}, Shape::kNamedRow, {}), kDuplicateColumn);
}

TEST(ColumnChoice, MatchesByNameOrElseByPosition) {
  const Layout layout({Shape::kNamedRow, {{"x"}, {"X"}, {"age"}}}, {});
  EXPECT_EQ(match_columns(layout, {"AGE", "other", "X", "x"}, Shape::kNamedRow),
            (std::vector<size_t>{3, 2, 0}));
  EXPECT_EQ(match_columns(layout, {"f1", "f2", "f3"}, Shape::kPositionalRow), (std::vector<size_t>{0, 1, 2}));
  EXPECT_FAULT(match_columns(layout, {"age", "x"}, Shape::kNamedRow), kMissingColumn);
  EXPECT_FAULT(match_columns(layout, {"age", "age", "x", "X"}, Shape::kNamedRow), kDuplicateColumn);
  EXPECT_FAULT(match_columns(layout, {"f1", "f2"}, Shape::kPositionalRow), kBadData);
}

}  // namespace
}  // namespace pgu::test
