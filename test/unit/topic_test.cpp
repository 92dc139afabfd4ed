#include <set>

#include "methods/topic/levels.h"
#include "methods/topic/merging.h"
#include "methods/topic/topics.h"
#include "unit/checks.h"

namespace pgu::test {
namespace {

using topic::Cells;
using topic::Grouping;
using topic::Network;
using topic::Prototypes;

template <class Weight>
Network network_of(Context& context, size_t size, const Weight& weight) {
  Array<double> volumes(size);
  SparseMatrix links = SparseMatrix::build(context, size, size, [&](uint32_t node, const auto& add) {
    for (uint32_t other = 0; other < size; ++other) {
      if (other != node && weight(node, other) > 0) volumes[node] += add(other) = weight(node, other);
    }
  });
  return {std::move(links), std::move(volumes)};
}

// Cliques of five, each with one link to the next.
Network ring_of_cliques(Context& context, size_t cliques) {
  const size_t size = 5 * cliques;
  return network_of(context, size, [&](size_t a, size_t b) {
    return a / 5 == b / 5 || (a + 1) % size == b || (b + 1) % size == a ? 1.0 : 0.0;
  });
}

// Without links.
Cells cells_on_a_line(Context& context, const std::vector<float>& places, Array<double> weights) {
  MatrixOf<float> positions(places.size(), 1);
  std::ranges::copy(places, positions.begin());
  return {network_of(context, places.size(), [](size_t, size_t) { return 0.0; }), positions,
          std::move(weights)};
}

// The rows of blobs(..., of, ...) that belong to the blobs from `first` to before `last`.
Table some_blobs(const Table& all, size_t of, size_t first, size_t last) {
  std::vector<size_t> rows;
  for (size_t i = 0; i < all.rows(); ++i) {
    if (i % of >= first && i % of < last) rows.push_back(i);
  }
  return pick_rows(all, rows);
}

std::set<int> numbers_in(const Model& model, const Table& table) {
  return {std::from_range, cluster_numbers(model, table)};
}

TEST(Communities, AreTheCliquesOfARing) {
  Sandbox sandbox;
  const Network ring = ring_of_cliques(sandbox.context, 8);
  Random random(1);
  const Grouping found = find_communities(sandbox.context, ring, 1, Grouping::of_singles(40), random);
  for (size_t node = 0; node < 40; ++node) EXPECT_EQ(found.labels[node], node / 5);
  EXPECT_NEAR(modularity(ring, found, 1), 10.0 / 11 - 1.0 / 8, 1e-12);
  EXPECT_EQ(find_communities(sandbox.context, ring, 0.001, found, random).count, 1U);
  EXPECT_EQ(find_communities(sandbox.context, ring, 100, found, random).count, 40U);
}

TEST(Communities, NoRoundLowersModularityAndContractionKeepsIt) {
  Sandbox sandbox;
  const Random draws(3);
  const Network network = network_of(sandbox.context, 120, [&](size_t a, size_t b) {
    return std::max(draws.uniform_at(120 * std::min(a, b) + std::max(a, b)) - 0.9, 0.0);
  });
  Random random(1);
  Grouping groups{Array<uint32_t>(120), 1};
  for (int round = 0; round < 5; ++round) {
    const double before = modularity(network, groups, 2);
    groups = find_communities(sandbox.context, network, 2, groups, random);
    EXPECT_GE(modularity(network, groups, 2), before - 1e-12);
  }
  EXPECT_GT(groups.count, 2U);
  EXPECT_NEAR(modularity(contract(sandbox.context, network, groups), Grouping::of_singles(groups.count), 2),
              modularity(network, groups, 2), 1e-12);
}

TEST(TopicLevels, ASmallIslandJoinsItsNearestTopic) {
  Sandbox sandbox;
  const Cells cells = cells_on_a_line(sandbox.context, {0, 1, 4}, {0.5, 0.499, 0.001});
  EXPECT_EQ(merge_down(sandbox.context, cells, 2).labels, (Array<uint32_t>{0, 1, 1}));
}

TEST(TopicLevels, TheSilhouetteFollowsItsDefinition) {
  Sandbox sandbox;
  const Cells cells = cells_on_a_line(sandbox.context, {0, 2, 10}, {0.25, 0.25, 0.5});
  EXPECT_NEAR(silhouette(sandbox.context, cells, {{0, 0, 1}, 2}),
              0.25 * (1 - 4.0 / 100) + 0.25 * (1 - 4.0 / 64), 1e-6);
}

TEST(Prototypes, ShelvesFindWhatAPlainSearchFindsInAnyBatch) {
  constexpr size_t kWidth = 280;
  constexpr size_t kSize = 480;
  Sandbox sandbox;
  const Matrix all = blobs(kSize + 60, kWidth, 20, 1, 1);
  Matrix points = all;
  points.resize_rows(kSize);
  const Prototypes prototypes = Prototypes::of_points(sandbox.context, points);
  ASSERT_LT(prototypes.work_per_row(), kSize * kWidth / 2);
  Scratch scratch;
  Array<uint32_t> found(60);
  Array<double> squared(60);
  prototypes.find(all[kSize], 60, found.data(), squared.data(), scratch);
  for (size_t i = 0; i < 60; ++i) {
    double least = HUGE_VAL;
    for (size_t p = 0; p < kSize; ++p)
      least = std::min(least, plain_squared_distance(all[kSize + i], all[p], kWidth));
    EXPECT_NEAR(squared[i], least, 1e-6 * least);
    uint32_t alone = 0;
    prototypes.find(all[kSize + i], 1, &alone, nullptr, scratch);
    EXPECT_EQ(alone, found[i]);
  }
  const Array<double> far(kWidth, kMaxMagnitude);
  prototypes.find(far.data(), 1, found.data(), squared.data(), scratch);
  EXPECT_NEAR(squared[0] / kMaxMagnitude / kMaxMagnitude, kWidth, 1e-6);
}

TEST(TopicFit, FindsPlantedTopicsByDirection) {
  Table table = point_table(blobs(900, 16, 9, 1));
  for (size_t i = 0; i < table.rows(); ++i) {
    for (size_t j = 0; j < 16; ++j) table.values[i][j] *= static_cast<double>(1 + i % 7);
  }
  const Model model = fit_model({"topic"}, table);
  ASSERT_EQ(model.body->k(), 9U);
  for (size_t blob = 0; blob < 9; ++blob)
    EXPECT_EQ(numbers_in(model, some_blobs(table, 9, blob, blob + 1)).size(), 1U);
  EXPECT_EQ(numbers_in(model, table).size(), 9U);
}

TEST(TopicFit, GivesAsManyTopicsAsAskedFor) {
  const Table table = point_table(blobs(300, 8, 6, 2));
  for (const size_t n : {1, 2, 5, 6, 7, 40, 200, 300, 301})
    EXPECT_EQ(numbers_in(fit_model({"topic", n}, table), table).size(), std::min<size_t>(n, 300)) << n;
  EXPECT_FAULT(fit_bytes({"topic", 2000}, point_table(gaussian_matrix(2, 1000, 1))), kLimit);
}

TEST(TopicFit, LevelsNestAndCountEveryRow) {
  const Table table = point_table(blobs(800, 8, 8, 3, 4));
  const Model model = fit_model({"topic"}, table);
  const Levels& nested = *model.offers<Levels>();
  const ClusterTree& tree = nested.tree();
  ASSERT_GT(tree.default_level(), 0U);
  ASSERT_GT(tree.levels().size(), tree.default_level() + 1);
  Scratch scratch;
  for (size_t at = 0; at < tree.levels().size(); ++at) {
    Array<double> sizes(tree.levels()[at].k());
    for (size_t i = 0; i < table.rows(); ++i)
      ++sizes[tree.ancestor(nested.leaf_of(point_of(model.encoding, table, i).value().data(), scratch), at)];
    EXPECT_EQ(tree.levels()[at].sizes, sizes);
    EXPECT_GT(sizes.size(), at > 0 ? tree.levels()[at - 1].k() : 1);
  }
}

TEST(TopicFit, ARefitNeverGivesANumberTwice) {
  const Table all = point_table(blobs(700, 16, 7, 4));
  const auto blob = [&](size_t which) { return some_blobs(all, 7, which, which + 1); };
  const std::string first = fit_bytes({"topic"}, some_blobs(all, 7, 0, 4));
  const std::string second = fit_bytes({"topic", std::nullopt, {{"init", first}}}, some_blobs(all, 7, 1, 5));
  for (const size_t kept : {1, 2, 3})
    EXPECT_EQ(numbers_in(decode(second), blob(kept)), numbers_in(decode(first), blob(kept)));
  EXPECT_EQ(numbers_in(decode(second), blob(4)), std::set{5});

  // The largest number goes, and is still not given again.
  const std::string third = fit_bytes({"topic", std::nullopt, {{"init", second}}}, some_blobs(all, 7, 1, 4));
  const Model fourth = fit_model({"topic", std::nullopt, {{"init", third}}}, some_blobs(all, 7, 2, 6));
  EXPECT_EQ(numbers_in(fourth, some_blobs(all, 7, 4, 6)), (std::set{6, 7}));
  EXPECT_EQ(numbers_in(fourth, blob(2)), numbers_in(decode(first), blob(2)));
}

TEST(TopicFit, TakesItsFirstNumbersFromAnyClustering) {
  const Table table = point_table(blobs(400, 8, 4, 5));
  const std::string centers = fit_bytes({"kmeans", 4}, table);
  EXPECT_EQ(cluster_numbers(fit_model({"topic", std::nullopt, {{"init", centers}}}, table), table),
            cluster_numbers(decode(centers), table));
  EXPECT_FAULT(fit_bytes({"topic", std::nullopt, {{"init", centers}}}, point_table(blobs(40, 3, 2, 1))),
               kBadParameter);
}

TEST(TopicFit, RowsBeyondTheGraphCountAndThreadsAndMemoryDoNot) {
  // So many neighbors leave room for only 20,971 rows in the graph.
  const FitCall call{"topic", 4, {{"neighbors", 200}, {"metric", "euclidean"}}};
  const Table table = point_table(blobs(22000, 2, 4, 1, 100));
  const std::string bytes = fit_bytes(call, table);
  for (uint32_t label = 0; label < 4; ++label) EXPECT_EQ(decode(bytes).clusters->size(label), 5500);
  const Table small = point_table(blobs(1500, 40, 5, 1, 1));
  Sandbox tight(16 * kMiB, 3);
  EXPECT_TRUE(same_bytes(fit_bytes(tight.context, {"topic"}, small), fit_bytes({"topic"}, small)));
}

}  // namespace
}  // namespace pgu::test
