#include "base/error.h"
#include "fit/cluster_totals.h"
#include "methods/all.h"
#include "methods/topic/levels.h"
#include "methods/topic/topics.h"
#include "methods/topic/tuning.h"

namespace pgu {
namespace topic {
namespace {

constexpr Option<size_t> kNeighbors = count_option("neighbors", 1, kMostNeighbors);

size_t most_topics(size_t features) {
  return std::min(kMostTopics, kMostTopicValues / std::max<size_t>(features, 1));
}

void check_topics(const FitOptions& options, size_t features) {
  const size_t asked = options.n.value_or(0);
  if (asked <= most_topics(features)) return;
  throw Error(Fault::kLimit,
              formatted("topic_fit expects at most {} topics for {} features, got {}", most_topics(features),
                        features, asked),
              "Ask for fewer, or pass NULL. The finer levels of the model have more.");
}

// What is left of the rows once the graph has done its work.
struct Gathered {
  Prototypes prototypes;
  Grouping cells_of_prototypes;
  Grouping cells_of_rows;
  Cells cells;
  Array<double> sizes;  // of the cells
  std::optional<Lineage> lineage;
};

Gathered gather(const Dataset& data, AppliedOptions& options) {
  Context& context = data.context();
  const size_t neighbors =
      options.use(kNeighbors, std::min(kUsualNeighbors, divide_up(data.size(), kRowsPerNeighbor)));
  const Dataset linked = data.head(kMostLinks / std::max(neighbors, kUsualNeighbors));
  RowGraph nearest_to_rows = nearest_rows(linked, neighbors, options->seed);
  std::optional<Lineage> lineage;
  if (options->init_centers.rows() > 0) lineage.emplace(linked, nearest_to_rows, *options);
  const FuzzyGraph graph(context, std::move(nearest_to_rows), data.encoding().layout().metric());
  Grouping communities = small_communities(linked, graph, options->n.value_or(1), options->seed);
  if (lineage) communities = lineage->split_at_borders(std::move(communities));
  Prototypes prototypes = place_prototypes(linked, communities);

  context.set_phase("assigning rows");
  Nearest nearest = nearest_prototypes(data, prototypes);
  Grouping cells_of_prototypes = form_cells(context, prototypes, nearest.weights);
  Grouping cells_of_rows = Grouping{std::move(nearest.prototypes)}.within(cells_of_prototypes);
  Grouping cells_of_linked{
      {cells_of_rows.labels.begin(), cells_of_rows.labels.begin() + static_cast<ptrdiff_t>(linked.size())},
      cells_of_rows.count};
  for (double& weight : nearest.weights) weight /= data.weight();
  Cells cells{contract(context, graph, cells_of_linked),
              weighted_means(prototypes.offsets(), nearest.weights, cells_of_prototypes),
              cells_of_prototypes.sums(nearest.weights)};
  if (lineage) lineage->place_rows(std::move(cells_of_linked));
  Array<double> sizes = whole_sizes(cells_of_prototypes.sums(nearest.counts), data.input().rows);
  return {std::move(prototypes),    std::move(cells_of_prototypes),
          std::move(cells_of_rows), std::move(cells),
          std::move(sizes),         std::move(lineage)};
}

// Topics that have no number yet get the next ones, from the heaviest.
void number_new_topics(ClusterTree::Level& level, const Array<double>& weights) {
  Array<uint32_t> order = Grouping::of_singles(weights.size()).labels;
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t label) { return weights[label]; });
  for (const uint32_t label : order) {
    if (level.numbers[label] == 0) level.numbers[label] = ++level.last_number;
  }
  if (level.last_number > ClusterTable::kLargestNumber) {
    throw Error(
        Fault::kLimit,
        formatted("expected topic numbers up to {}, got {}", ClusterTable::kLargestNumber, level.last_number),
        "Fit once without the option \"init\", to start again from 1.");
  }
}

// A level continues the earlier one that is as far from the default level.
void inherit_numbers(ClusterTree::Level& level, const NestedTopics& nested, size_t at,
                     const Lineage& lineage) {
  const ClusterTree& earlier = lineage.earlier();
  if (at + earlier.default_level() < nested.default_level) return;
  const size_t before = at + earlier.default_level() - nested.default_level;
  if (before >= earlier.levels().size()) return;
  level.last_number = earlier.levels()[before].last_number;
  const Array<uint32_t> continued = lineage.match(nested.levels[at], before).labels;
  for (size_t label = 0; label < continued.size(); ++label) {
    if (continued[label] != Lineage::kNew)
      level.numbers[label] = earlier.levels()[before].numbers[continued[label]];
  }
}

ClusterTree numbered_tree(const NestedTopics& nested, const Gathered& gathered) {
  std::vector<ClusterTree::Level> levels;
  for (size_t at = 0; at < nested.levels.size(); ++at) {
    const Grouping& topics = nested.levels[at];
    ClusterTree::Level level{Array<uint32_t>(topics.count), Array<uint32_t>(topics.count),
                             topics.sums(gathered.sizes)};
    for (size_t cell = 0; cell < topics.labels.size() && at > 0; ++cell)
      level.parents[topics.labels[cell]] = nested.levels[at - 1].labels[cell];
    if (gathered.lineage) inherit_numbers(level, nested, at, *gathered.lineage);
    number_new_topics(level, topics.sums(gathered.cells.weights));
    levels.push_back(std::move(level));
  }
  return {std::move(levels), nested.default_level};
}

// Communities of the neighbor graph, found among small cells of rows. The model keeps a prototype for each
// cell.
Model fit_topics(const Dataset& data, AppliedOptions& options) {
  Gathered gathered = gather(data, options);
  NestedTopics nested = nest_topics(data.context(), gathered.cells,
                                    {options->n, most_topics(data.width()),
                                     gathered.lineage ? &*gathered.lineage : nullptr, options->seed});
  ClusterTree tree = numbered_tree(nested, gathered);
  ClusterTree::Level chosen = tree.levels()[tree.default_level()];
  const Grouping& topics = nested.levels[nested.default_level];
  const Array<uint32_t> labels = gathered.cells_of_rows.within(topics).labels;
  const Value::Object facts = {{"iterations", kRounds},
                               {"converged", true},
                               {"levels", nested.levels.size()},
                               {"default_level", nested.default_level + 1},
                               {"prototypes", gathered.prototypes.size()},
                               {"modularity", modularity(gathered.cells.network, topics, 1)}};

  data.context().set_phase("describing clusters");
  auto body = std::make_unique<Topics>(std::move(gathered.prototypes),
                                       gathered.cells_of_prototypes.within(nested.levels.back()).labels,
                                       std::move(tree), centers_of(data, labels, topics.count));
  ClusterTotals totals = measure_clusters(data, *body, {.of_features = true, .labels = labels.data()});
  std::ranges::copy(chosen.sizes, totals.counts.begin());
  Model model =
      describe_numbered_clusters(data, std::move(body), std::move(totals), std::move(chosen.numbers));
  model.facts = facts;
  if (!nested.tried.empty()) model.facts.emplace_back("criterion", "separation");
  model.k_scores = std::move(nested.tried);
  return model;
}

constexpr const OptionSpec* kOptions[] = {&kNeighbors, &kMetricOption, &kInitOption};

}  // namespace
}  // namespace topic

const Method topic_fit{.name = "topic",
                       .function = "topic_fit",
                       .n = SecondArgument::count("number of topics", topic::kMostTopics),
                       .options = topic::kOptions,
                       .work = topic::fit_topics,
                       .check = topic::check_topics,
                       .prefers_cosine = true};

}  // namespace pgu
