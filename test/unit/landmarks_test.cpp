// What all fits on a neighbor graph promise, and the solver that two of them share.

#include <gtest/gtest.h>

#include <numbers>
#include <set>

#include "base/envelope.h"
#include "linalg/smooth_modes.h"
#include "unit/support.h"

namespace pgu::test {
namespace {

// The lowest modes of a cycle come in equal pairs, and those of a path singly.
TEST(SmoothModes, FindsTheCosinesOfAPathAndACycle) {
  for (const uint32_t size : {20, 700}) {
    for (const bool is_cycle : {false, true}) {
      Sandbox sandbox;
      const SparseMatrix stiffness =
          SparseMatrix::build(sandbox.context, size, 0, [&](uint32_t i, const auto& add) {
            for (const uint32_t j : {i - 1, i + 1}) {
              if (j >= size && !is_cycle) continue;
              add((j + size) % size) -= 1;
              add(i) += 1;
            }
          });
      const Modes modes = smooth_modes(sandbox.context, stiffness, Array<double>(size, 2.0), 4, 0);
      for (size_t m = 0; m < 4; ++m) {
        const double angle = std::numbers::pi * static_cast<double>(is_cycle ? m / 2 * 2 + 2 : m + 1) / size;
        EXPECT_NEAR(modes.values[m] / (1 - std::cos(angle)), 1, 1e-6) << size << " " << is_cycle << " " << m;
        const double sign = modes.vectors[m][0] > 0 ? 1 : -1;
        for (size_t i = 0; i < size && !is_cycle; ++i)
          ASSERT_NEAR(sign * modes.vectors[m][i],
                      std::numbers::sqrt2 * std::cos(angle * (static_cast<double>(i) + 0.5)), 1e-5);
      }
    }
  }
}

// Two blobs of 15,000 rows, and ten far groups of 30, of which a sample of a tenth has three rows each.
TEST(Landmarks, ASampleKeepsSmallGroupsAndInventsNone) {
  for (const size_t width : {2, 12}) {
    Table table = point_table(gaussian_matrix(30300, width, 1));
    const auto group_of = [](size_t row) { return row < 300 ? 2 + row % 10 : row % 2; };
    for (size_t i = 0; i < table.rows(); ++i) {
      for (size_t j = 0; j < width && i < 300; ++j) table.values[i][j] *= 0.05;
      table.values[i][0] += 20 * static_cast<double>(group_of(i) % 10);
      table.values[i][1] += i < 300 ? 30 : 0;
    }
    for (const FitCall& call :
         {FitCall{"hdbscan", 20, {{"landmarks", 4000}}}, {"spectral", 12, {{"landmarks", 4000}}}}) {
      const std::vector<int> numbers = cluster_numbers(fit_model(call, table), table);
      std::set<std::pair<size_t, int>> pairs;
      for (size_t i = 0; i < numbers.size(); ++i) pairs.emplace(group_of(i), numbers[i]);
      EXPECT_EQ(pairs.size(), 12U) << call.method << " " << width;
      EXPECT_EQ(std::set(numbers.begin(), numbers.end()).size(), 12U) << call.method << " " << width;
    }
  }
}

class LandmarkFitTest : public testing::TestWithParam<const char*> {
 protected:
  FitCall call(Value::Object options = {}) const { return {GetParam(), std::nullopt, std::move(options)}; }

  // Scores every row, and checks the stored sizes or that the scores are finite.
  static void expect_consistent(const Model& model, const Table& table) {
    if (!model.clusters) {
      for (const double value : projections(model, table)) ASSERT_TRUE(std::isfinite(value));
      return;
    }
    const std::vector<int> numbers = cluster_numbers(model, table);
    for (size_t label = 0; label <= model.clusters->k(); ++label) {
      EXPECT_EQ(std::count(numbers.begin(), numbers.end(), model.clusters->number(label)),
                model.clusters->size(label));
    }
  }
};

TEST_P(LandmarkFitTest, GivesTheSameBytesWhateverTheOrderThreadsAndMemory) {
  for (const auto& [rows, width] : {std::pair<size_t, size_t>(5000, 2), {1200, 12}}) {
    const Table table = point_table(blobs(rows, width, 4, 1, 5));
    const FitCall sampled = call({{"landmarks", rows * 3 / 4}});
    const std::string bytes = fit_bytes(sampled, table);
    Sandbox tight(64 * kKiB, 3);
    EXPECT_TRUE(fit_bytes(tight.context, sampled, shuffled(table, 2)) == bytes);
    expect_consistent(decode(bytes), table);
  }
}

TEST_P(LandmarkFitTest, TheSeedSelectsTheSample) {
  const Table table = point_table(blobs(3000, 2, 2, 1));
  const auto body_with = [&](int seed) {
    ByteWriter out;
    fit_model(call({{"landmarks", 300}, {"seed", seed}}), table).body->write(out);
    return out.bytes();
  };
  EXPECT_EQ(std::set({body_with(0), body_with(1), body_with(2), body_with(1)}).size(), 3U);
}

TEST_P(LandmarkFitTest, FitsTinyAndDegenerateGroups) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Table table = point_table(blobs(1 + random.below(seed % 4 == 0 ? 200 : 9),
                                    seed % 3 == 0 ? 10 : 1 + seed % 2, 3, seed, seed % 5 == 0 ? 1e9 : 2));
    const double scale = std::array{1.0, 1e80, 1e-80}[random.below(3)];
    for (double& value : table.values) value = scale * (seed % 7 < 3 ? std::round(value / 2) + 0.5 : value);
    for (size_t i = 0; i < table.rows() && seed % 8 < 3; ++i)
      table.weights.push_back(std::pow(10, 30 * random.symmetric()));
    FitCall fit = call({{"metric", random.below(3) == 0 ? "cosine" : "euclidean"}});
    if (random.below(2) == 0) fit.n = 1 + random.below(6);
    if (random.below(3) == 0) fit.options.emplace_back("landmarks", 2 + random.below(100));
    if (random.below(3) == 0)
      fit.options.emplace_back(method_named(GetParam()).takes("neighbors") ? "neighbors" : "min_samples",
                               1 + random.below(3));
    expect_consistent(fit_model(fit, table), table);
  }
}

TEST_P(LandmarkFitTest, GivesBackItsMemoryWhereverItIsCancelled) {
  const Table table = point_table(blobs(300, 2, 3, 1));
  Sandbox whole;
  fit_bytes(whole.context, call(), table);
  for (size_t step = 1; step < 40; ++step) {
    Sandbox sandbox;
    sandbox.host.cancel_at_poll = whole.host.polls * step / 40;
    EXPECT_THROW(fit_bytes(sandbox.context, call(), table), Cancelled);
    EXPECT_EQ(sandbox.context.pool().used(), 0U);
  }
}

TEST_P(LandmarkFitTest, RefusesOrScoresAModelWithAnyByteChanged) {
  const Table table = point_table(blobs(24, 2, 2, 1, 20));
  const std::string bytes = fit_bytes(call(), table);
  size_t refused = 0;
  for (size_t at = bytes.find(decode(bytes).body->tag()); at < bytes.size(); ++at) {
    std::string changed = bytes;
    changed[at] = static_cast<char>(changed[at] ^ 0x7f);
    stamp_digest(changed);
    refused += fault_of([&] {
                 const Model model = decode(changed);
                 if (model.clusters) cluster_numbers(model, table);
                 if (!model.clusters) projections(model, table);
               }) == Fault::kDamaged;
  }
  EXPECT_GE(refused, 12U);
}

INSTANTIATE_TEST_SUITE_P(Methods, LandmarkFitTest,
                         testing::Values("spectral", "hdbscan", "dbscan", "isomap", "lle"));

}  // namespace
}  // namespace pgu::test
