#include <numeric>
#include <set>

#include "kernels/distance.h"
#include "methods/umap/curve.h"
#include "unit/checks.h"
#include "unit/simd_targets.h"

namespace pgu::test {
namespace {

// The nearest of `points` to `point`, but for the one at `own`.
size_t nearest_to(const double* point, const Matrix& points, size_t own = SIZE_MAX) {
  std::pair<double, size_t> best(HUGE_VAL, 0);
  for (size_t i = 0; i < points.rows(); ++i) {
    if (i != own) best = std::min(best, {kernels::squared_distance(point, points[i], points.columns()), i});
  }
  return best.second;
}

// How many rows of `k` blobs lie next to a row of another blob.
size_t strays(const Matrix& map, size_t k) {
  size_t count = 0;
  for (size_t i = 0; i < map.rows(); ++i) count += nearest_to(map[i], map, i) % k != i % k ? 1 : 0;
  return count;
}

size_t different_places(const Matrix& map) {
  std::set<std::vector<double>> places;
  for (size_t i = 0; i < map.rows(); ++i) places.emplace(map[i], map[i] + map.columns());
  return places.size();
}

Table rows_between(const Table& table, size_t first, size_t last) {
  std::vector<size_t> rows(last - first);
  std::ranges::iota(rows, first);
  return pick_rows(table, rows);
}

TEST(Umap, TheCurveIsThatOfUmapLearn) {
  for (const auto& [min_dist, a, b] : {std::tuple(0.0, 1.9328, 0.7905),
                                       {0.1, 1.5769, 0.8951},
                                       {0.5, 0.5830, 1.3342},
                                       {1.0, 0.1150, 1.9292}}) {
    EXPECT_NEAR(curve_for(min_dist).a, a, 1e-3);
    EXPECT_NEAR(curve_for(min_dist).b, b, 1e-3);
  }
}

void expect_plain_gradient() {
  constexpr size_t kRows = 32;
  constexpr std::array<uint32_t, kernels::kPushesPerStep> kStrangers = {0, 5, 31};
  for (const size_t dimensions : {1, 2, 3, 7}) {
    const kernels::MapStep step{{1.5F, 0.9F}, 0.5F, 0.25F, dimensions, 2 * kRows};
    const Matrix start = rounded_to_float(gaussian_matrix(dimensions, step.stride, dimensions));
    const std::vector<float> others(start.begin(), start.end());
    std::vector<float> moved = others;
    std::vector<uint32_t> partners(kRows);
    for (size_t i = 0; i < kRows; ++i) partners[i] = static_cast<uint32_t>(i * 7 % step.stride);
    kernels::map_step(step, others.data(), partners.data(), kStrangers.data(), kRows, moved.data());

    Matrix expected = start;
    const auto apply = [&](size_t i, size_t other, bool pulls) {
      double squared = 0;
      for (size_t c = 0; c < dimensions; ++c) squared += std::pow(start[c][i] - start[c][other], 2);
      if (squared == 0) return;
      const double strength = pulls ? -1.5 * std::pow(squared, -0.1) : 1 / (squared + 1e-3);
      for (size_t c = 0; c < dimensions; ++c) {
        const double force =
            1.8 * strength / (1 + 1.5 * std::pow(squared, 0.9)) * (start[c][i] - start[c][other]);
        expected[c][i] += std::clamp(force, -4.0, 4.0) * (pulls ? step.pull : step.push);
      }
    };
    for (size_t i = 0; i < kRows; ++i) {
      apply(i, partners[i], true);
      for (const uint32_t first : kStrangers) apply(i, first + i, false);
    }
    EXPECT_TRUE(all_close(moved, expected, 0.01));
  }
}

TEST(Umap, StepsFollowThePlainGradient) { for_each_target(expect_plain_gradient); }

TEST(Umap, KeepsGroupsApartInAnyUnitAndGivesEachRowItsOwnPlace) {
  for (const auto& [scale, offset, dimensions] : {std::tuple(1.0, 1e8, 2), {1e-90, 0, 3}, {1e80, 1e87, 5}}) {
    const Table table = point_table(rescaled(blobs(200, 6, 4, 1), scale, offset));
    const Matrix map = projections(fit_model({"umap", dimensions}, table), table);
    EXPECT_EQ(map.columns(), dimensions);
    EXPECT_EQ(strays(map, 4), 0U);
    EXPECT_EQ(different_places(map), table.rows());
  }
}

TEST(Umap, AWildRowTakesNoDetailFromTheOthers) {
  Table table = point_table(blobs(201, 4, 4, 1));
  table.values[200][0] = 1e30;
  const Matrix map = projections(fit_model({"umap"}, table), rows_between(table, 0, 200));
  EXPECT_EQ(strays(map, 4), 0U);
  EXPECT_EQ(different_places(map), map.rows());
}

TEST(Umap, RowsAlongACurveStayInOrderAndNewOnesFallBetweenThem) {
  constexpr size_t kRows = 300;
  Matrix helix(2 * kRows, 3);
  for (size_t i = 0; i < helix.rows(); ++i) {
    const double turn = 0.04 * (static_cast<double>(i % kRows) + (i < kRows ? 0 : 0.5));
    helix.set_row(i, std::array{std::cos(turn), std::sin(turn), turn / 3}.data());
  }
  const Table table = point_table(helix);
  const Model model = fit_model({"umap"}, rows_between(table, 0, kRows));
  const Matrix map = projections(model, rows_between(table, 0, kRows));
  const Matrix placed = projections(model, rows_between(table, kRows, 2 * kRows));
  size_t far = 0;
  for (size_t i = 0; i < kRows; ++i) {
    for (const size_t other : {nearest_to(map[i], map, i), nearest_to(placed[i], map)})
      far += std::max(other, i) - std::min(other, i) > 8 ? 1 : 0;
  }
  EXPECT_LE(far, kRows / 50);
}

TEST(Umap, WideRowsPastTheLandmarksJoinTheirGroups) {
  const Table table = point_table(blobs(400, 150, 5, 1));
  const Model model = fit_model({"umap", 2, {{"landmarks", 200}}}, table);
  EXPECT_EQ(*find_member(model.facts, "estimated"), Value(true));
  EXPECT_EQ(strays(projections(model, table), 5), 0U);
}

TEST(Umap, ALargerMinDistSpreadsRowsOut) {
  const Table table = point_table(blobs(200, 5, 2, 1));
  const auto spacing = [&](double min_dist) {
    const Matrix map = projections(fit_model({"umap", 2, {{"min_dist", min_dist}}}, table), table);
    Array<double> gaps;
    for (size_t i = 0; i < map.rows(); ++i)
      gaps.push_back(plain_squared_distance(map[i], map[nearest_to(map[i], map, i)], 2));
    return std::sqrt(median_of(gaps));
  };
  EXPECT_GT(spacing(0.8), 1.5 * spacing(0));
}

TEST(Umap, ThreadsAndMemoryDoNotChangeTheBytesButTheSeedDoes) {
  const Table table = point_table(blobs(2100, 3, 3, 1));
  Sandbox crowded(64 * kKiB, 3);
  EXPECT_TRUE(same_bytes(fit_bytes(crowded.context, {"umap", 3}, table), fit_bytes({"umap", 3}, table)));
  const Table few = rows_between(table, 0, 30);
  EXPECT_NE(projections(fit_model({"umap", 2, {{"seed", 1}}}, few), few),
            projections(fit_model({"umap"}, few), few));
}

}  // namespace
}  // namespace pgu::test
