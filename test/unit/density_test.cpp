// DBSCAN and HDBSCAN against their definitions, on every pair of rows, with equal rows left unmerged.

#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "kernels/distance.h"
#include "neighbors/resolution.h"
#include "unit/support.h"

namespace pgu::test {
namespace {

using Rows = std::vector<size_t>;

class PlainDensity {
 public:
  PlainDensity(const Matrix& points, size_t min_samples, double least_core = 0)
      : squared_(points.rows(), points.rows()) {
    for (size_t i = 0; i < size(); ++i) {
      for (size_t j = 0; j < size(); ++j)
        squared_[i][j] = kernels::squared_distance(points[i], points[j], points.columns());
      Array<double> sorted(squared_[i], squared_[i + 1]);
      std::sort(sorted.begin(), sorted.end());
      cores_.push_back(std::max(sorted[min_samples - 1], least_core));
    }
  }

  double core(size_t row) const { return cores_[row]; }

  std::vector<int> dbscan(double radius) const {
    const std::vector<int> cores = labels_of(parts_below(all(), std::nextafter(radius * radius, HUGE_VAL)));
    std::vector<int> labels(size());
    for (size_t i = 0; i < size(); ++i) {
      double nearest = radius * radius;
      for (size_t j = 0; j < size(); ++j) {
        if (cores[j] == 0 || squared_[i][j] > nearest) continue;
        nearest = squared_[i][j];
        labels[i] = cores[j];
      }
    }
    return labels;
  }

  std::vector<int> hdbscan(size_t least) const {
    return labels_of(best_within(all(), HUGE_VAL, least).clusters);
  }

 private:
  struct Choice {
    double stability = 0;
    std::vector<Rows> clusters;
  };

  size_t size() const { return squared_.rows(); }
  double reach(size_t i, size_t j) const { return std::max({squared_[i][j], cores_[i], cores_[j]}); }
  static double density(double squared) { return 1 / std::sqrt(std::max(squared, 1e-300)); }
  Rows all() const {
    Rows rows(size());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }
  std::vector<int> labels_of(const std::vector<Rows>& clusters) const {
    std::vector<int> labels(size());
    for (size_t c = 0; c < clusters.size(); ++c) {
      for (const size_t row : clusters[c]) labels[row] = static_cast<int>(c + 1);
    }
    return labels;
  }

  // The connected parts of the core rows, strictly below a level.
  std::vector<Rows> parts_below(Rows rows, double level) const {
    std::erase_if(rows, [&](size_t row) { return cores_[row] >= level; });
    std::vector<Rows> parts;
    while (!rows.empty()) {
      Rows part{rows.back()};
      rows.pop_back();
      for (size_t done = 0; done < part.size(); ++done) {
        const auto near = std::partition(rows.begin(), rows.end(),
                                         [&](size_t row) { return reach(part[done], row) >= level; });
        part.insert(part.end(), near, rows.end());
        rows.erase(near, rows.end());
      }
      parts.push_back(part);
    }
    return parts;
  }

  // The least level at which these rows are all connected.
  double joining_level(const Rows& rows) const {
    Array<double> gaps(rows.size(), HUGE_VAL);
    std::vector<bool> joined(rows.size());
    double level = cores_[rows[0]];
    for (size_t count = 1, last = 0; count < rows.size(); ++count) {
      joined[last] = true;
      for (size_t i = 0; i < rows.size(); ++i)
        gaps[i] = joined[i] ? HUGE_VAL : std::min(gaps[i], reach(rows[last], rows[i]));
      last = static_cast<size_t>(std::min_element(gaps.begin(), gaps.end()) - gaps.begin());
      level = std::max(level, gaps[last]);
    }
    return level;
  }

  Choice best_within(const Rows& cluster, double birth, size_t least) const {
    Choice own{0, {cluster}};
    Choice children;
    for (Rows rows = cluster; !rows.empty();) {
      const double level = joining_level(rows);
      std::vector<Rows> parts = parts_below(rows, level);
      std::erase_if(parts, [&](const Rows& part) { return part.size() < least; });
      const Rows staying = parts.size() == 1 ? parts[0] : Rows();
      own.stability += static_cast<double>(rows.size() - staying.size()) * (density(level) - density(birth));
      for (size_t p = 0; p < parts.size() && staying.empty(); ++p) {
        const Choice child = best_within(parts[p], level, least);
        children.stability += child.stability;
        children.clusters.insert(children.clusters.end(), child.clusters.begin(), child.clusters.end());
      }
      rows = staying;
    }
    return birth < HUGE_VAL && own.stability >= children.stability ? own : children;
  }

  Matrix squared_;
  Array<double> cores_;
};

// Clusters numbered as they first appear; noise stays 0.
std::vector<int> renumbered(std::vector<int> labels) {
  std::map<int, int> numbers{{0, 0}};
  for (int& label : labels) label = numbers.emplace(label, numbers.size()).first->second;
  return labels;
}

// Blobs that touch, with some rows repeated.
Table crowded(size_t width, uint64_t seed) {
  Rows order(240);
  std::iota(order.begin(), order.end(), 0);
  Random random(seed);
  for (int repeat = 0; repeat < 60; ++repeat) order.push_back(random.below(40));
  return pick_rows(point_table(blobs(240, width, 6, seed, width < 4 ? 4 : 1.3)), order);
}

class DensityTest : public testing::TestWithParam<size_t> {};

TEST_P(DensityTest, DbscanIsTheTextbookOne) {
  for (const size_t min_samples : {1, 4, 12}) {
    const Table table = crowded(GetParam(), min_samples);
    const PlainDensity plain(table.values, min_samples);
    for (const size_t row : {50, 100, 150}) {
      const double radius = 1.01 * std::sqrt(PlainDensity(table.values, 5).core(row));
      const Model model = fit_model({"dbscan", radius, {{"min_samples", min_samples}}}, table);
      EXPECT_EQ(renumbered(cluster_numbers(model, table)), renumbered(plain.dbscan(radius)));
    }
  }
}

TEST_P(DensityTest, HdbscanIsTheTextbookOne) {
  for (const auto& [least, min_samples] :
       {std::pair<size_t, size_t>(5, 5), {3, 8}, {15, 2}, {2, 1}, {20, 10}}) {
    Table table = crowded(GetParam(), least);
    // Two far halves, or all rows might count as one cluster, which the textbook does not allow.
    for (size_t i = 0; i < table.rows(); ++i)
      table.values[i][0] += static_cast<int>(1e6 * table.values[i][0]) % 2 == 0 ? 100 : 0;
    // Rounded values make many distances equal, and no core distance is under their step.
    for (const bool rounded : {false, true}) {
      for (double& value : table.values) value = rounded ? std::round(2 * value) : value;
      const double step = rounding_step(table.values, Array<double>(table.rows(), 1), 0);
      const Model model = fit_model({"hdbscan", least, {{"min_samples", min_samples}}}, table);
      EXPECT_EQ(renumbered(cluster_numbers(model, table)),
                renumbered(PlainDensity(table.values, min_samples, step).hdbscan(least)))
          << least << " " << min_samples << " " << rounded;
    }
  }
}

TEST_P(DensityTest, ASampleClustersOnlyWhatAllRowsWould) {
  const Table table = point_table(blobs(1200, GetParam(), 3, 7));
  const PlainDensity plain(table.values, 5);
  const double radius = 1.01 * std::sqrt(plain.core(0));
  const std::vector<int> whole = plain.dbscan(radius);
  const std::vector<int> sampled =
      cluster_numbers(fit_model({"dbscan", radius, {{"landmarks", 300}}}, table), table);
  for (size_t i = 0; i < table.rows(); ++i) ASSERT_TRUE(sampled[i] == 0 || whole[i] != 0) << i;
  EXPECT_LT(std::count(sampled.begin(), sampled.end(), 0), 1150);
}

// Many small clusters, strays, and a few large clusters that hold most rows.
Table towns_and_villages(size_t width, uint64_t seed) {
  Matrix points = rescaled(blobs(1500, width, 3, seed, 1e5), 0.05, 1e5);
  for (const Matrix& more : {blobs(300, width, 40, seed + 1, 2000), blobs(60, width, 60, seed + 2, 2000)}) {
    for (size_t i = 0; i < more.rows(); ++i) points.append(more[i]);
  }
  return point_table(std::move(points));
}

TEST_P(DensityTest, PastItsLandmarksDbscanAddsTheRowsThatMatter) {
  for (const uint64_t seed : {1, 5, 9}) {
    const Table table = towns_and_villages(GetParam(), seed);
    const PlainDensity plain(table.values, 5);
    const double radius = 1.01 * std::sqrt(plain.core(1500));
    const FitCall call{"dbscan", radius, {{"landmarks", 900}}};
    const Model model = fit_model(call, table);
    EXPECT_EQ(*find_member(model.facts, "converged")->as<bool>(), true);
    EXPECT_EQ(renumbered(cluster_numbers(model, table)), renumbered(plain.dbscan(radius)));
    Sandbox tight(64 * kKiB, 3);
    EXPECT_TRUE(fit_bytes(tight.context, call, shuffled(table, 2)) == fit_bytes(call, table));
  }
}

// Near the radius at which clusters merge, chains of rows that no sample holds decide.
TEST_P(DensityTest, DbscanThatConvergesIsTheTextbookOne) {
  size_t converged = 0;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const Table table = point_table(blobs(900, GetParam(), 12, seed, GetParam() < 4 ? 40 : 4));
    const PlainDensity plain(table.values, 5);
    const double radius = std::sqrt(plain.core(0)) * (1.01 + 0.15 * static_cast<double>(seed));
    const Model model = fit_model({"dbscan", radius, {{"landmarks", 899}}}, table);
    if (!*find_member(model.facts, "converged")->as<bool>()) continue;
    ++converged;
    EXPECT_EQ(renumbered(cluster_numbers(model, table)), renumbered(plain.dbscan(radius))) << seed;
  }
  EXPECT_GE(converged, 6U);
}

INSTANTIATE_TEST_SUITE_P(Widths, DensityTest, testing::Values(1, 2, 5, 20));

}  // namespace
}  // namespace pgu::test
