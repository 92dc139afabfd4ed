// What must hold for every method.

#include <numeric>

#include "base/disjoint_sets.h"
#include "model/capabilities.h"
#include "unit/checks.h"
#include "unit/method_cases.h"

namespace pgu::test {
namespace {

class EveryMethod : public testing::TestWithParam<MethodCase> {
 protected:
  static const FitCall& call() { return GetParam().call; }

  // The same bytes from a fit that keeps its rows; a streaming fit agrees to rounding.
  static void expect_same_fit(const std::string& actual, const std::string& expected, const Table& table) {
    if (GetParam().keeps_rows()) {
      EXPECT_TRUE(same_bytes(actual, expected));
    } else {
      EXPECT_TRUE(all_close(projections(decode(actual), table), projections(decode(expected), table), 1e-6));
    }
  }

  // A stochastic layout changes with the last bit of any value, but its islands stay. For each row, the first
  // row that a chain of short steps reaches.
  static Matrix same_island(const Matrix& map) {
    DisjointSets islands(map.rows());
    for (uint32_t i = 0; i < map.rows(); ++i) {
      for (uint32_t j = 0; j < i; ++j) {
        if (plain_squared_distance(map[i], map[j], map.columns()) < 4) islands.join(i, j);
      }
    }
    EXPECT_GT(islands.count(), 1U);
    Matrix firsts(map.rows(), 1);
    for (uint32_t i = 0; i < map.rows(); ++i) firsts[i][0] = islands.root(i);
    return firsts;
  }

  static Matrix anomaly_scores(const Model& model, const Table& table) {
    Scratch scratch;
    Matrix scores(table.rows(), 1);
    for (size_t i = 0; i < table.rows(); ++i)
      model.offers<Anomalies>()->anomaly_scores(
          model.encoding, point_of(model.encoding, table, i).value().data(), 1, {}, scores[i], scratch);
    return scores;
  }

  // Cluster numbers; or projections or anomaly scores, each over its largest, since some methods keep the
  // features' unit.
  static Matrix unitless_scores(const Model& model, const Table& table) {
    if (model.clusters) {
      const std::vector<int> numbers = cluster_numbers(model, table);
      Matrix scores(numbers.size(), 1);
      std::copy(numbers.begin(), numbers.end(), scores.begin());
      return scores;
    }
    const Matrix scores =
        model.method == "anomaly" ? anomaly_scores(model, table) : projections(model, table);
    if (model.method == "umap") return same_island(scores);
    double largest = 0;
    for (const double score : scores) largest = std::max(largest, std::abs(score));
    return rescaled(scores, 1 / largest);
  }

  // Each separate part of LLE's graph adds an eigenvalue of 0, and any rotation of their vectors is as right.
  static FitCall connected_call() {
    FitCall connected = call();
    if (connected.method == "lle") connected.options.emplace_back("neighbors", 90);
    return connected;
  }

  // Unequal sizes, so that no tie decides the clusters' numbers.
  static Table separated_groups() {
    std::vector<size_t> rows;
    for (size_t i = 0; i < 180; ++i) {
      if (i < 120 + 30 * (i % 3)) rows.push_back(i);
    }
    return pick_rows(point_table(blobs(180, 4, 3, 1)), rows);
  }

  // False if it was refused.
  static bool expect_finite_or_refused(const FitCall& fit, const Table& table) {
    const std::optional<Fault> fault = fault_of([&] {
      const Array<double> outputs = all_outputs(fit_model(fit, table), table);
      EXPECT_TRUE(std::all_of(outputs.begin(), outputs.end(), [](double x) { return std::isfinite(x); }));
    });
    EXPECT_EQ(fault.value_or(Fault::kOutOfRange), Fault::kOutOfRange);
    return !fault;
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryMethod, testing::ValuesIn(method_cases()), testing::PrintToStringParamName());

TEST_P(EveryMethod, RowOrderDoesNotMatter) {
  Table repeats = pick_rows(mixed_table(60, 2), [] {
    std::vector<size_t> rows(300);
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = i * 7 % 60;
    return rows;
  }());
  repeats.weights = uniform_values(repeats.rows(), 0.1, 3, 3);
  for (const Table& table : {separated_groups(), mixed_table(300, 1), repeats}) {
    const std::string expected = fit_bytes(call(), table);
    for (const uint64_t seed : {1, 2})
      expect_same_fit(fit_bytes(call(), shuffled(table, seed)), expected, table);
  }
}

TEST_P(EveryMethod, FloatAndDoubleStorageAgree) {
  Table table = point_table(rounded_to_float(blobs(200, 5, 3, 1)));
  const std::string from_doubles = fit_bytes(call(), table);
  table.source.single_precision = true;
  EXPECT_TRUE(same_bytes(fit_bytes(call(), table), from_doubles));
}

TEST_P(EveryMethod, WeightThreeEqualsThreeRows) {
  for (Table table : {separated_groups(), mixed_table(120, 1)}) {
    std::vector<size_t> copies;
    for (size_t i = 0; i < table.rows(); ++i) copies.insert(copies.end(), i % 4 == 0 ? 3 : 1, i);
    const Model from_copies = fit_model(call(), pick_rows(table, copies));
    for (size_t i = 0; i < table.rows(); ++i) table.weights.push_back(i % 4 == 0 ? 3 : 1);
    const Model from_weights = fit_model(call(), table);
    if (from_weights.clusters) {
      EXPECT_EQ(from_weights.feature_centers(), from_copies.feature_centers());
      EXPECT_EQ(cluster_numbers(from_weights, table), cluster_numbers(from_copies, table));
    } else {
      EXPECT_TRUE(all_close(unitless_scores(from_weights, table), unitless_scores(from_copies, table), 1e-6));
    }
  }
}

TEST_P(EveryMethod, ShiftingAndRescalingMoveTheModelAlong) {
  const Table table = separated_groups();
  const Model plain = fit_model(connected_call(), table);
  for (const auto& [scale, offset] :
       {std::pair(1.0, 1e8), {1e3, -5e4}, {1e-90, 0}, {1e90, 0}, {1e80, 1e87}}) {
    SCOPED_TRACE(formatted("times {} plus {}", scale, offset));
    const Table moved = point_table(rescaled(table.values, scale, offset));
    FitCall moved_call = connected_call();
    if (const Value* radius = find_member(moved_call.options, "max_radius"))
      set_member(moved_call.options, "max_radius", *radius->as<double>() * scale);
    const Model model = fit_model(moved_call, moved);
    EXPECT_TRUE(all_close(unitless_scores(model, moved), unitless_scores(plain, table), 1e-4));
    if (!model.clusters) continue;
    EXPECT_TRUE(
        all_close(model.feature_centers(), rescaled(plain.feature_centers(), scale, offset), 1e-5 * scale));
  }
}

TEST_P(EveryMethod, TheUnitsOfARowsColumnsDoNotMatter) {
  const Table table = mixed_table(151, 1);
  Table other_units = table;
  for (size_t i = 0; i < table.rows(); ++i) {
    other_units.values[i][0] = table.values[i][0] * 1e6 + 1e9;
    other_units.values[i][1] *= 1e-7;
  }
  EXPECT_TRUE(all_close(unitless_scores(fit_model(connected_call(), other_units), other_units),
                        unitless_scores(fit_model(connected_call(), table), table), 1e-4));
}

TEST_P(EveryMethod, StoredCountsEqualThoseOfScoringEveryRow) {
  Table overlapping = point_table(blobs(700, 3, 5, 1, 1));
  overlapping.weights = uniform_values(overlapping.rows(), 0.1, 3, 1);
  overlapping.values[3][1] = kMissing;
  for (const auto& [table, skipped] : {std::pair(overlapping, 1), {mixed_table(300, 1), 0}}) {
    const Model model = fit_model(call(), table);
    EXPECT_EQ(fact(model, "rows"), table.rows() - skipped);
    EXPECT_EQ(fact(model, "rows_skipped"), skipped);
    if (!model.clusters) continue;
    const std::vector<int> numbers = cluster_numbers(model, table);
    for (size_t label = 0; label <= model.body->k(); ++label) {
      EXPECT_EQ(model.clusters->size(label),
                std::count(numbers.begin(), numbers.end(), static_cast<int>(model.clusters->number(label))));
    }
  }
}

TEST_P(EveryMethod, AModelDecodesAndEncodesToTheSameBytes) {
  FitCall with_options = call();
  with_options.options.emplace_back("log", "spend");
  with_options.options.emplace_back("missing", Value::Object{{"plan", "free"}, {"tastes", 0.5}});
  for (const std::string& bytes :
       {fit_bytes(call(), separated_groups()), fit_bytes(with_options, mixed_table(90, 1))})
    EXPECT_TRUE(same_bytes(decode(bytes).encode(), bytes));
}

TEST_P(EveryMethod, AWindowMayFinishAgainAfterMoreRows) {
  const Table table = mixed_table(200, 1);
  Sandbox sandbox;
  GroupFit group(sandbox.context, options_of(call()));
  std::vector<size_t> so_far;
  for (const size_t count : {1, 2, 47, 150}) {
    std::vector<size_t> next(count);
    std::iota(next.begin(), next.end(), so_far.size());
    add_rows(group, pick_rows(table, next));
    so_far.insert(so_far.end(), next.begin(), next.end());
    expect_same_fit(group.finish().value(), fit_bytes(call(), pick_rows(table, so_far)), table);
  }
}

TEST_P(EveryMethod, FitsFromSketchesOfEveryRowAsFromTheRows) {
  const Table table = mixed_table(120, 1);
  std::array<std::vector<size_t>, 3> shards;
  for (size_t i = 0; i < table.rows(); ++i) shards[i % 3].push_back(i);
  std::vector<std::string> sketches;
  sketches.reserve(std::size(shards));
  for (const auto& shard : shards) sketches.push_back(fit_bytes({"sketch"}, pick_rows(table, shard)));
  Sandbox sandbox;
  expect_same_fit(fit_sketches(sandbox.context, call(), sketches), fit_bytes(call(), table), table);
}

TEST_P(EveryMethod, SmallAndOddGroupsGiveAModel) {
  const std::vector<Table> tables = {
      point_table(matrix_of({{7}})),
      point_table(matrix_of({{0, 0}, {0, 0}, {-0.0, 0}})),
      point_table(matrix_of({{1, 2, 3}, {4, 5, 7}})),
      point_table(matrix_of({{1, 5}, {2, 5}, {3, 5}, {4, 5}, {4, 5}})),
      point_table(matrix_of({{1, 2}, {2, 4}, {3, 6}, {4, 8}, {5, 10}})),
      point_table(matrix_of({{1}, {1 + 0x1p-52}, {1 + 0x1p-51}, {1 + 0x1p-50}})),
      point_table(gaussian_matrix(4, 60, 1)),
      row_table({{"plan", ColumnKind::kCategory}}, matrix_of({{0}, {1}, {1}, {2}, {kMissing}})),
      row_table({{"age"}, {"unknown"}}, matrix_of({{1, kMissing}, {2, kMissing}, {9, kMissing}})),
      row_table({{"age"}, {"tastes", ColumnKind::kBlock, Unit::kPlain, 0}}, matrix_of({{1}, {2}, {9}})),
  };
  for (size_t i = 0; i < tables.size(); ++i) {
    SCOPED_TRACE(formatted("table {}", i));
    Array<double> outputs;
    ASSERT_NO_THROW(outputs = all_outputs(fit_model(call(), tables[i]), tables[i]));
    EXPECT_TRUE(std::all_of(outputs.begin(), outputs.end(), [](double x) { return std::isfinite(x); }));
  }
}

TEST_P(EveryMethod, RefusesValuesWhoseSquaresADoubleCannotHold) {
  for (const double scale : {1e-300, 1e300}) {
    Table table = point_table(rescaled(blobs(40, 3, 3, 1), scale));
    EXPECT_FAULT(fit_bytes(call(), table), kOutOfRange);
    EXPECT_FAULT(fit_bytes(call(), row_table({{"a"}, {"b"}, {"c"}}, table.values)), kOutOfRange);
  }
}

TEST_P(EveryMethod, EqualWeightsOfAnySizeGiveAModel) {
  Table table = separated_groups();
  for (const double weight : {kMinMagnitude, 1e-9, 1e9, kMaxWeight}) {
    table.weights.assign(table.rows(), weight);
    EXPECT_EQ(fault_of([&] { all_outputs(fit_model(call(), table), table); }), std::nullopt) << weight;
  }
}

TEST_P(EveryMethod, WildValuesAndWeightsGiveFiniteResultsOrAnError) {
  constexpr std::array kScales = {1e-300, 1e-150, 1e-99, 1e-90, 1e-20, 1.0, 1.0, 1.0, 1e20, 1e90, 1e98};
  constexpr std::array kWeights = {kMinMagnitude, 1e-30, 1.0, 1e30, kMaxWeight};
  size_t fitted = 0;
  for (uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    SCOPED_TRACE(formatted("seed {}", seed));
    Random random(seed);
    const auto pick = [&](const auto& choices) { return choices[random.below(choices.size())]; };
    Table table = point_table(blobs(2 + random.below(30), 1 + random.below(3), 3, seed, 5));
    const std::array column_scales = {pick(kScales), pick(kScales), pick(kScales)};
    const double usual_weight = pick(kWeights);
    for (size_t i = 0; i < table.rows(); ++i) {
      for (size_t j = 0; j < table.values.columns(); ++j)
        table.values[i][j] *= seed % 2 == 0 && random.below(10) == 0 ? pick(kScales) : column_scales[j];
      if (seed % 3 != 0) table.weights.push_back(random.below(10) == 0 ? pick(kWeights) : usual_weight);
    }
    FitCall fit = call();
    if (random.below(3) == 0) fit.options.emplace_back("scale", "standard");
    if (random.below(6) == 0) fit.options.emplace_back("log", true);
    if (random.below(4) == 0 && GetParam().method().takes("metric"))
      fit.options.emplace_back("metric", "cosine");
    fitted += expect_finite_or_refused(fit, table) ? 1 : 0;
  }
  // Only the two least of the eleven scales are out of range.
  EXPECT_GE(fitted, 100U);
}

}  // namespace
}  // namespace pgu::test
