// Streamed means and covariances, and their merges, against two plain passes over all rows.

#include "sketch/sketch.h"
#include "unit/checks.h"

namespace pgu::test {
namespace {

constexpr size_t kRows = 2400;
constexpr size_t kBlockColumn = 1;
constexpr size_t kBlockKnownFrom = 1100;

// The slots are: a time, a block of two, a category, a number. The block, the last two values of the category
// and the gaps in the time all come after the first batch, and the last number is missing until then.
Table late_arrivals() {
  Table table = row_table(
      {{"time"}, {"tastes", ColumnKind::kBlock, Unit::kPlain, 2}, {"plan", ColumnKind::kCategory}, {"spend"}},
      blobs(kRows, 5, 3, 1, 2));
  table.weights = uniform_values(kRows, 0.5, 3, 1);
  for (size_t i = 0; i < kRows; ++i) {
    double* row = table.values[i];
    row[0] = i > 1500 && i % 7 == 0 ? kMissing : 1.7e9 + row[0] + 0.01 * static_cast<double>(i);
    if (i < kBlockKnownFrom || i % 9 == 0) row[1] = row[2] = kMissing;
    row[3] = i > 2000 && i % 5 == 0 ? kMissing : static_cast<double>(i % (i < 1300 ? 2 : 3));
    row[4] = i < 900 ? kMissing : row[4] + 50;
  }
  return table;
}

// As a reader would: the block has no slots until its first value.
void add_range(GroupFit& group, const Table& table, size_t first, size_t last) {
  Table narrow{table.source, Matrix(1, 3)};
  narrow.source.columns[kBlockColumn].width = 0;
  for (size_t i = first; i < last; ++i) {
    const double* row = table.values[i];
    if (i < kBlockKnownFrom) {
      narrow.values.set_row(0, std::array{row[0], row[3], row[4]}.data());
      narrow.weights = {table.weights[i]};
      add_rows(group, narrow);
      continue;
    }
    if (Collector* collector = group.collector(); collector != nullptr && collector->layout().slots() == 3)
      collector->convert(collector->layout().with_block(kBlockColumn, 2, std::nullopt, false));
    add_rows(group, pick_rows(table, {i}));
  }
}

// The features by hand, with the category's values in the order v0, v1, v2, NULL.
Matrix plain_points(const Table& table, const ReadOptions& options) {
  Matrix points(kRows, 8);
  for (size_t i = 0; i < kRows; ++i) {
    const double* row = table.values[i];
    std::copy_n(row, 3, points[i]);
    if (!options.fills.empty() && std::isnan(row[1])) points[i][1] = points[i][2] = 4;
    for (size_t j = 1; j < 3 && options.log; ++j) points[i][j] = std::asinh(points[i][j]);
    points[i][std::isnan(row[3]) ? 6 : 3 + static_cast<size_t>(row[3])] = std::sqrt(0.5);
    points[i][7] = row[4];
  }
  for (size_t j = 0; j < points.columns(); ++j) {
    long double sum = 0;
    long double weight = 0;
    for (size_t i = 0; i < kRows; ++i) {
      if (std::isnan(points[i][j])) continue;
      sum += static_cast<long double>(points[i][j]) * table.weights[i];
      weight += table.weights[i];
    }
    for (size_t i = 0; i < kRows; ++i) points[i][j] = std::isnan(points[i][j]) ? sum / weight : points[i][j];
  }
  return points;
}

void expect_plain_moments(GroupFit& group, const Table& table) {
  const Matrix points = plain_points(table, group.options().read);
  const size_t width = points.columns();
  long double weight = 0;
  std::vector<long double> mean(width);
  for (const double row_weight : table.weights) weight += row_weight;
  for (size_t i = 0; i < kRows; ++i) {
    for (size_t j = 0; j < width; ++j) mean[j] += table.weights[i] / weight * points[i][j];
  }
  auto& sketch = dynamic_cast<Sketch&>(*group.collector());
  const Moments moments = sketch.encode().second;
  ASSERT_EQ(moments.mean.size(), width);
  for (size_t a = 0; a < width; ++a) {
    EXPECT_NEAR(moments.mean[a], mean[a], 1e-12 * (1 + std::abs(mean[a]))) << "feature " << a;
    for (size_t b = 0; b <= a; ++b) {
      long double covariance = 0;
      for (size_t i = 0; i < kRows; ++i)
        covariance += table.weights[i] / weight * (points[i][a] - mean[a]) * (points[i][b] - mean[b]);
      EXPECT_NEAR(moments.covariance[a][b], covariance, b == 0 ? 1e-6 : 1e-10)
          << "features " << a << " and " << b;
    }
  }
}

class StreamedMoments : public testing::TestWithParam<bool> {
 protected:
  static std::shared_ptr<const FitOptions> options(std::string_view method) {
    FitCall call{method, std::nullopt, {{"scale", "none"}, {"missing", "mean"}}};
    if (GetParam()) call.options.emplace_back("log", "tastes");
    FitOptions options = *options_of(call);
    if (GetParam()) options.read.fills = {{"tastes", 4}};
    return std::make_shared<FitOptions>(std::move(options));
  }
  std::string shard(std::string_view method, size_t index) {
    constexpr std::array<size_t, 6> kEdges = {0, 1, 800, 1400, 1400, kRows};
    GroupFit group(sandbox_.context, options(method));
    add_range(group, table_, kEdges[index], kEdges[index + 1]);
    if (method == "sketch") return group.finish().value();
    ByteWriter partial;
    group.write_partial(partial);
    return partial.bytes();
  }

  const Table table_ = late_arrivals();
  Sandbox sandbox_{8 * kKiB};
};

INSTANTIATE_TEST_SUITE_P(, StreamedMoments, testing::Bool(),
                         [](const auto& info) { return info.param ? "filled_and_logged" : "plain"; });

TEST_P(StreamedMoments, InOneStream) {
  GroupFit group(sandbox_.context, options("pca"));
  add_range(group, table_, 0, kRows);
  expect_plain_moments(group, table_);
}

TEST_P(StreamedMoments, FromParallelWorkersInAnyOrder) {
  for (const auto& order : {std::array{0, 1, 2, 3, 4}, {4, 3, 2, 1, 0}, {3, 1, 4, 0, 2}}) {
    GroupFit group(sandbox_.context, options("pca"));
    for (const size_t index : order) group.add_partial(shard("pca", index));
    expect_plain_moments(group, table_);
  }
}

TEST_P(StreamedMoments, FromSketchesOfSketches) {
  const auto merged = [&](size_t first, size_t second) {
    return fit_sketches(sandbox_.context, {"sketch", std::nullopt, {{"rows", 10}}},
                        {shard("sketch", first), shard("sketch", second)});
  };
  GroupFit group(sandbox_.context, options("pca"));
  group.add_sketch(merged(1, 4));
  group.add_sketch(merged(2, 0));
  expect_plain_moments(group, table_);
}

TEST_P(StreamedMoments, ALateWidthGivesKeptRowsTheSameBytesAsAKnownOne) {
  const auto fit = [&](const auto& add) {
    GroupFit group(sandbox_.context, options("kmeans"));
    add(group);
    return group.finish().value();
  };
  EXPECT_TRUE(same_bytes(fit([&](GroupFit& group) { add_range(group, table_, 0, kRows); }),
                         fit([&](GroupFit& group) { add_rows(group, table_); })));
}

TEST(SlotStats, MergedBatchesGiveTheMomentsOfAllRows) {
  // 0 with weight 3 and 4 with weight 1: mean 1, squares 12.
  const Matrix rows = rescaled(matrix_of({{0}, {kMissing}, {0}, {4}}), 1, 1e9);
  const std::array<double, 4> weights = {1, 9, 2, 1};
  for (size_t split = 1; split < weights.size(); ++split) {
    SlotStats stats(1);
    stats.add(rows[0], split, weights.data());
    stats.add(rows[split], weights.size() - split, &weights[split]);
    EXPECT_EQ(stats[0].weight, 4);
    EXPECT_NEAR(stats[0].mean, 1e9 + 1, 1e-6);
    EXPECT_NEAR(stats[0].squares, 12, 1e-5);
  }
}

TEST(SlotStats, LightRowsFarAwayDoNotBlurHeavyOnes) {
  const Matrix rows = matrix_of({{1e20}, {kMissing}, {1}, {3}});
  const std::array<double, 4> weights = {1e-60, 2, 1, 1};
  for (size_t split = 1; split <= weights.size(); ++split) {
    SlotStats stats(1);
    stats.add(rows[0], split, weights.data());
    if (split < weights.size()) stats.add(rows[split], weights.size() - split, &weights[split]);
    EXPECT_DOUBLE_EQ(stats[0].mean, 2) << split;
    EXPECT_DOUBLE_EQ(stats[0].squares, 2) << split;
  }
}

}  // namespace
}  // namespace pgu::test
