#include "base/polled_sort.h"
#include "fit/landmark_models.h"
#include "methods/all.h"
#include "neighbors/core_distances.h"
#include "neighbors/islands.h"
#include "neighbors/neighbor_graph.h"
#include "neighbors/resolution.h"
#include "neighbors/spanning_tree.h"

namespace pgu {
namespace {

// The neighbor search grows with min_samples, and a density gains little from more.
constexpr double kMostDefaultSamples = 100;
// Many rows are smoothed over a fixed share of them: the least that the default sample resolves. All rows
// and a sample then estimate the same density.
constexpr double kRowsPerSample = 4000;

// One cluster of all rows begins without this share of them, and must be this many times as stable as its
// parts: chance always finds some. A row that needs steps this many times as long as the others is noise.
constexpr double kOutermostShare = 0.05;
constexpr double kSingleClusterMargin = 2;
constexpr double kStrayDistance = 3;

// With fewer links each, the neighbor graph lacks edges of the spanning tree.
constexpr double kLeastNeighbors = 16;

constexpr uint32_t kNone = LandmarkLabels::kNoise;

// Equal rows part at no distance. Their density stays finite, even times any weight.
double density_at(double squared) { return 1 / std::sqrt(std::max(squared, 1e-300)); }

// The condensed tree, built from the densest level down. Edges of equal length count as one step, so the
// result does not depend on which spanning tree was found.
class Hierarchy {
 public:
  Hierarchy(const Landmarks& landmarks, const Array<double>& cores, const Array<double>& sizes,
            double least_weight)
      : context_(landmarks.context()),
        cores_(cores),
        least_weight_(least_weight),
        sets_(landmarks.size()),
        next_(landmarks.size()),
        owners_(landmarks.size(), kNone),
        levels_(landmarks.size()),
        weights_(landmarks.weights()) {
    std::ranges::iota(next_, 0);
    groups_.reserve(landmarks.size());
    for (uint32_t i = 0; i < landmarks.size(); ++i)
      groups_.push_back({landmarks.weights()[i], sizes[i], kNone, i});
    if (landmarks.size() == 1) group_below(0, HUGE_VAL);
  }

  // `edges` are sorted by length.
  void add_edges(const Array<Edge>& edges) {
    Array<std::pair<uint32_t, uint32_t>> roots;  // after and before the step
    Array<Group> parts;
    for (size_t first = 0, last = 0; first < edges.size(); first = last) {
      const double squared = edges[first].squared;
      roots.clear();
      for (; last < edges.size() && edges[last].squared == squared; ++last) {
        context_.poll();
        for (const uint32_t end : {edges[last].from, edges[last].to}) roots.emplace_back(0, sets_.root(end));
      }
      for (size_t e = first; e < last; ++e) sets_.join(edges[e].from, edges[e].to);
      for (auto& [after, before] : roots) after = sets_.root(before);
      polled_sort(context_, roots, std::less());
      roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
      for (size_t r = 0; r < roots.size(); ++r) {
        parts.push_back(group_below(roots[r].second, squared));
        if (r + 1 < roots.size() && roots[r + 1].first == roots[r].first) continue;
        groups_[roots[r].first] = merged(parts, squared);
        parts.clear();
      }
    }
  }

  // The clusters with the most stability in sum, none inside another.
  LandmarkLabels select() const {
    Array<double> below(clusters_.size());
    Array<uint32_t> chosen(clusters_.size(), kNone);
    LandmarkLabels result;
    for (uint32_t c = 0; c < clusters_.size(); ++c) {
      const Cluster& cluster = clusters_[c];
      result.reaches.push_back(cluster.reach);
      if (cluster.parent == kNone) continue;
      if (cluster.stability >= below[c]) chosen[c] = c;
      below[cluster.parent] += std::max(cluster.stability, below[c]);
    }
    if (!clusters_.empty()) {
      if (std::optional<LandmarkLabels> single = as_one_cluster(below.back())) return std::move(*single);
    }
    for (size_t c = clusters_.size(); c-- > 0;) {
      const uint32_t parent = clusters_[c].parent;
      if (parent != kNone && chosen[parent] != kNone) chosen[c] = chosen[parent];
    }
    for (const uint32_t owner : owners_) result.labels.push_back(owner != kNone ? chosen[owner] : kNone);
    return result;
  }

 private:
  // Landmarks that are connected at the present level.
  struct Group {
    double weight;
    double size;       // what counts toward the least weight
    uint32_t cluster;  // none while it is too light
    uint32_t first;    // of its list through next_, while it has no cluster
  };

  // Children come before their parent.
  struct Cluster {
    double stability = 0;  // until it has a parent, as if it began at density 0
    double reach = 0;      // the squared distance at which it splits off
    uint32_t parent = kNone;
  };

  // All rows as one cluster, if its parts are far less stable. It splits off from nothing, so it is taken to
  // begin where all but its outermost rows have joined.
  std::optional<LandmarkLabels> as_one_cluster(double stability_of_parts) const {
    const auto root = static_cast<uint32_t>(clusters_.size() - 1);
    double split = 0;
    for (const Cluster& cluster : clusters_) split = cluster.parent == root ? cluster.reach : split;
    Array<std::pair<double, double>> joins;
    for (size_t i = 0; i < owners_.size(); ++i)
      joins.emplace_back(owners_[i] == root ? levels_[i] : split, weights_[i]);
    polled_sort(context_, joins, std::greater());
    auto start = joins.begin();
    for (double outside = kOutermostShare * sum_of(weights_); (outside -= start->second) >= 0;) ++start;
    double stability = 0;
    for (const auto& [level, weight] : std::span(start, joins.end()))
      stability += weight * (density_at(level) - density_at(start->first));
    if (split > 0 && stability <= kSingleClusterMargin * stability_of_parts) return std::nullopt;
    LandmarkLabels single{{}, {start->first * kStrayDistance * kStrayDistance}};
    for (size_t i = 0; i < owners_.size(); ++i)
      single.labels.push_back(owners_[i] != root || levels_[i] <= single.reaches[0] ? 0 : kNone);
    return single;
  }

  // Enough equal rows are a cluster by themselves, if they are core rows before they join any others.
  Group group_below(uint32_t root, double squared) {
    const Group& group = groups_[root];
    const bool stands_alone = group.cluster == kNone && group.size >= least_weight_ && cores_[root] < squared;
    return stands_alone ? merged({&group, 1}, cores_[root]) : group;
  }

  Group merged(std::span<const Group> parts, double squared) {
    Group whole{0, 0, kNone, kNone};
    size_t clusters = 0;
    for (const Group& part : parts) {
      whole.weight += part.weight;
      whole.size += part.size;
      if (part.cluster == kNone) continue;
      whole.cluster = part.cluster;
      ++clusters;
    }
    if (whole.size >= least_weight_ && clusters != 1) {
      whole.cluster = static_cast<uint32_t>(clusters_.size());
      clusters_.emplace_back();
    }
    for (const Group& part : parts) {
      if (part.cluster == kNone) move_members(part, whole, squared);
      if (part.cluster == whole.cluster) continue;
      const double mass = part.weight * density_at(squared);
      clusters_[whole.cluster].stability += mass;
      if (part.cluster == kNone) continue;
      Cluster& child = clusters_[part.cluster];
      child = {std::max(child.stability - mass, 0.0), squared, whole.cluster};
    }
    return whole;
  }

  // Lists are rings, so that joining two takes one swap.
  void move_members(const Group& part, Group& whole, double squared) {
    if (whole.cluster != kNone) {
      for (uint32_t i = part.first; owners_[i] == kNone; i = next_[i]) {
        owners_[i] = whole.cluster;
        levels_[i] = squared;
      }
    } else if (whole.first == kNone) {
      whole.first = part.first;
    } else {
      std::swap(next_[whole.first], next_[part.first]);
    }
  }

  Context& context_;
  const Array<double>& cores_;
  double least_weight_;
  DisjointSets sets_;
  Array<Group> groups_;  // by root
  Array<uint32_t> next_;
  Array<uint32_t> owners_;  // the innermost cluster of each landmark
  Array<double> levels_;    // the squared distance at which each joined it
  const Array<double>& weights_;
  Array<Cluster> clusters_;
};

// HDBSCAN* (Campello, Moulavi and Sander), with clusters selected by excess of mass.
Model fit_hdbscan(const Dataset& data, AppliedOptions& options) {
  const Landmarks landmarks(data, landmark_plan(data, options).with_islands());
  const double repeats = typical_repeats(landmarks);
  const double few_rows = 5 * repeats;
  const double least_size = options->n
                                ? static_cast<double>(*options->n)
                                : std::max(few_rows, std::round(std::sqrt(data.count() * repeats) / 2));
  const double min_samples = options.use(
      kMinSamples, options->n ? std::min(least_size, kMostDefaultSamples)
                              : std::clamp(std::round(data.count() / kRowsPerSample), few_rows, least_size));
  // Chance makes clumps of a few points in any sample. So a count of rows also takes that many points, up to
  // as many as resolve a group.
  const auto weights_toward = [&](double rows) {
    return landmarks.weights_up_to(std::max(rows / kResolvedPoints, 1.0));
  };

  const Array<double> weights = weights_toward(min_samples);
  const double neighbors = std::max(std::ceil(min_samples / std::ranges::min(weights)), kLeastNeighbors);
  std::optional<SparseMatrix> nearest;
  if (has_approximate_neighbors(landmarks) && neighbors <= kMostDefaultSamples)
    nearest = nearest_neighbors(landmarks, static_cast<size_t>(neighbors));
  Array<double> cores = nearest ? core_distances(*nearest, weights, min_samples)
                                : core_distances(landmarks, weights, min_samples);
  // Rounded rows are no denser than their grid can show.
  const double step = rounding_step(landmarks.search().points(), landmarks.weights(), landmarks.noise());
  for (double& core : cores) core = std::max(core, step);
  data.context().set_phase("building the spanning tree");
  Array<Edge> edges = nearest ? spanning_edges(landmarks, *nearest, cores)
                              : spanning_edges(landmarks, DisjointSets(landmarks.size()), cores);
  nearest.reset();
  sort_by_length(data.context(), edges);
  // With fewer rows than min_samples, none is a core row at any distance.
  const bool has_cores = data.count() >= weight_reaching(min_samples);
  Hierarchy hierarchy(landmarks, cores, weights_toward(least_size),
                      has_cores ? weight_reaching(least_size) : HUGE_VAL);
  hierarchy.add_edges(edges);

  Model model = cluster_model(landmarks, landmarks.search().points(), hierarchy.select());
  model.facts.emplace_back("min_cluster_size", least_size);

  return model;
}

constexpr const OptionSpec* kOptions[] = {&kLandmarks, &kMinSamples, &kMetricOption};

}  // namespace

const Method hdbscan_fit{.name = "hdbscan",
                         .function = "hdbscan_fit",
                         .n = SecondArgument::count("least cluster size", INT32_MAX),
                         .options = kOptions,
                         .work = fit_hdbscan};

}  // namespace pgu
