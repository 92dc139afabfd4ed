#include "methods/topic/levels.h"

#include <numeric>

#include "methods/topic/merging.h"
#include "methods/topic/tuning.h"

namespace pgu::topic {
namespace {

Grouping communities(Context& context, const Network& network, double resolution, Grouping start,
                     uint64_t seed) {
  Random random(seed);
  for (int round = 0; round < kRounds; ++round)
    start = find_communities(context, network, resolution, std::move(start), random);
  return start;
}

// No communities are finer than this.
double finest_resolution(const Network& network) { return 4 * static_cast<double>(network.size()); }

// So many equal groups have the same entropy. Small islands hardly count.
double effective_groups(const Cells& cells, const Grouping& groups) {
  double entropy = 0;
  for (const double share : groups.sums(cells.weights)) entropy -= share * std::log(share);
  return std::exp(entropy);
}

// The broadest communities that are `enough`, by bisection; or else each cell alone.
template <class Enough>
Grouping broadest(Context& context, const Network& network, const Grouping& start, uint64_t seed,
                  const Enough& enough) {
  constexpr double kPrecision = 1.2;
  Grouping found = Grouping::of_singles(network.size());
  double low = kLeastResolution;
  for (double high = finest_resolution(network); high > low * kPrecision;) {
    const double middle = std::sqrt(low * high);
    Grouping groups = communities(context, network, middle, start, seed);
    if (enough(groups)) {
      found = std::move(groups);
      high = middle;
    } else {
      low = middle;
    }
  }
  return found;
}

Grouping merged(Context& context, const Cells& cells, const Grouping& groups, size_t count) {
  return groups.count <= count ? groups
                               : groups.within(merge_down(context, cells.grouped(context, groups), count));
}

// About half as many, or nothing if that leaves too few.
std::optional<Grouping> broader(Context& context, const Cells& cells, const Grouping& groups, uint64_t seed) {
  const double wanted = effective_groups(cells, groups) / kBranching;
  if (wanted < kFewestTopics) return std::nullopt;
  const Cells topics = cells.grouped(context, groups);
  const Grouping joined =
      broadest(context, topics.network, Grouping::of_singles(topics.size()), seed,
               [&](const Grouping& tried) { return effective_groups(topics, tried) >= wanted; });
  // Topics without links between them stay apart at any resolution.
  const bool is_stuck = effective_groups(topics, joined) > wanted * kResolutionStep;
  return groups.within(is_stuck ? merged(context, topics, joined, static_cast<size_t>(std::round(wanted)))
                                : joined);
}

// Splits each group on its own. `resolution` rises until there are about twice as many.
Grouping finer(Context& context, const Cells& cells, const Grouping& groups, double& resolution,
               uint64_t seed) {
  const auto link_within = [&](uint32_t cell, const auto& add) {
    cells.network.for_links(cell, [&](uint32_t other, double weight) {
      if (groups.labels[other] == groups.labels[cell]) add(other) = weight;
    });
  };
  const Network apart{SparseMatrix::build(context, cells.size(), cells.size(), link_within),
                      cells.network.volumes};
  const Grouping singles = Grouping::of_singles(cells.size());
  while (resolution < finest_resolution(apart)) {
    resolution *= kResolutionStep;
    Grouping parts = communities(context, apart, resolution, singles, seed);
    if (parts.count >= kBranching * groups.count) return parts;
  }
  return Grouping::of_singles(cells.size());
}

struct Candidate {
  Grouping groups;
  double cut = 0;  // the share of the links
  double score = 0;
  double kept = 0;
};

// Good topics lie apart, and keep their links to themselves. The silhouette alone favors small groups in many
// dimensions, and the links alone favor large ones.
Candidate judged(Context& context, const Cells& cells, Grouping groups, const Lineage* lineage) {
  if (lineage != nullptr) groups = lineage->settled(groups);
  const double inside = modularity(cells.network, groups, 0);
  const double score = inside * silhouette(context, cells, groups);
  const double kept =
      lineage != nullptr ? lineage->match(groups, lineage->earlier().default_level()).kept : 0;
  return {std::move(groups), 1 - inside, score, kept};
}

// Merges down from a few degrees of fineness, and takes the best.
Grouping with_count(Context& context, const Cells& cells, size_t count, const Grouping& start,
                    uint64_t seed) {
  std::array<Candidate, kSurpluses.size()> found;
  const auto work = static_cast<double>(1000 * cells.network.links.entries());
  context.parallel_for(found.size(), work, [&](size_t at, size_t) {
    const Grouping groups = broadest(context, cells.network, start, seed, [&](const Grouping& tried) {
      return tried.count >= count &&
             effective_groups(cells, tried) >= kSurpluses[at] * static_cast<double>(count);
    });
    found[at] = judged(context, cells, merged(context, cells, groups, count), nullptr);
  });
  return std::move(std::ranges::max_element(found, {}, &Candidate::score)->groups);
}

// From the lowest resolution, until the topics are too small.
std::vector<Candidate> candidates(Context& context, const Cells& cells, const Grouping& start,
                                  const LevelPlan& plan) {
  constexpr size_t kAtOnce = 4;
  const size_t most = std::min(std::max<size_t>(cells.size() / kCellsPerTopic, 2), plan.most_topics);
  std::vector<Candidate> found;
  const auto resolution = [](size_t step) { return kLeastResolution * std::pow(kResolutionStep, step); };
  for (size_t first = 0; resolution(first) < finest_resolution(cells.network); first += kAtOnce) {
    std::array<Candidate, kAtOnce> wave;
    const auto work = static_cast<double>(100 * cells.network.links.entries() + 100 * cells.positions.size());
    context.parallel_for(kAtOnce, work, [&](size_t step, size_t) {
      Grouping groups = communities(context, cells.network, resolution(first + step), start, plan.seed);
      wave[step] = judged(context, cells, merged(context, cells, groups, plan.most_topics), plan.lineage);
    });
    for (Candidate& candidate : wave) {
      const size_t count = candidate.groups.count;
      if (count > 1 && (count <= most || found.empty())) found.push_back(std::move(candidate));
      if (count >= most) return found;
    }
  }
  return found;
}

Grouping choose_topics(Context& context, const Cells& cells, const Grouping& start, const LevelPlan& plan,
                       std::vector<KScore>& tried) {
  std::vector<Candidate> found = candidates(context, cells, start, plan);
  if (found.empty()) return {Array<uint32_t>(cells.size()), 1};
  const double least_kept = std::ranges::max_element(found, {}, &Candidate::kept)->kept - kContinuitySlack;
  const auto merit = [&](const Candidate& candidate) {
    return std::pair(candidate.kept >= least_kept, candidate.score);
  };
  std::ranges::stable_sort(found, std::greater(), merit);
  for (const Candidate& candidate : found) {
    if (!std::ranges::contains(tried, candidate.groups.count, &KScore::k))
      tried.push_back({candidate.groups.count, candidate.cut, candidate.score});
  }
  std::ranges::sort(tried, {}, &KScore::k);
  return std::move(found.front().groups);
}

}  // namespace

double silhouette(Context& context, const Cells& cells, const Grouping& groups) {
  const size_t width = cells.positions.columns();
  const Array<double> weights = groups.sums(cells.weights);
  const MatrixOf<float> means = weighted_means(cells.positions, cells.weights, groups);
  // The mean squared distance to a group is that to its mean, plus its variance.
  Array<double> variances(groups.count);
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    const uint32_t group = groups.labels[cell];
    const double squared =
        std::transform_reduce(means[group], means[group] + width, cells.positions[cell], 0.0F, std::plus(),
                              [](float a, float b) { return (a - b) * (a - b); });
    variances[group] += squared * cells.weights[cell] / weights[group];
  }
  Ruler ruler(means);
  double sum = 0;
  double judged_weight = 0;
  for (size_t cell = 0; cell < cells.size(); cell += divide_up(cells.size(), kJudgedCells)) {
    context.poll();
    judged_weight += cells.weights[cell];
    const uint32_t own = groups.labels[cell];
    const double others = weights[own] - cells.weights[cell];
    if (others <= 0 || groups.count == 1) continue;
    const Array<float>& squared = ruler.from(cells.positions[cell]);
    const double within = (squared[own] + variances[own]) * weights[own] / others;
    double between = std::numeric_limits<double>::infinity();
    for (size_t group = 0; group < groups.count; ++group) {
      if (group != own) between = std::min(between, squared[group] + variances[group]);
    }
    if (between != within) sum += cells.weights[cell] * (between - within) / std::max(between, within);
  }
  return sum / judged_weight;
}

NestedTopics nest_topics(Context& context, const Cells& cells, const LevelPlan& plan) {
  context.set_phase("finding topics");
  NestedTopics nested;
  std::vector<Grouping>& levels = nested.levels;
  const Grouping start =
      plan.lineage != nullptr ? plan.lineage->earlier_topics() : Grouping::of_singles(cells.size());
  levels.push_back(plan.topics ? with_count(context, cells, *plan.topics, start, plan.seed)
                               : choose_topics(context, cells, start, plan, nested.tried));
  if (plan.lineage != nullptr && plan.topics) {
    Grouping settled = plan.lineage->settled(levels.back());
    if (settled.count == levels.back().count) levels.back() = std::move(settled);
  }
  while (std::optional<Grouping> next = broader(context, cells, levels.front(), plan.seed)) {
    levels.insert(levels.begin(), std::move(*next));
    ++nested.default_level;
  }
  double resolution = kLeastResolution;
  while (kBranching * levels.back().count * kCellsPerTopic <= cells.size())
    levels.push_back(finer(context, cells, levels.back(), resolution, plan.seed));
  return nested;
}

}  // namespace pgu::topic
