#include "fit/graph/dbscan.h"

#include <cfloat>

#include "base/error.h"
#include "fit/graph/core_distances.h"
#include "fit/graph/disjoint_sets.h"
#include "fit/graph/polled_sort.h"

namespace pgu {
namespace {

constexpr double kDefaultMinSamples = 5;

// Adds up the weight within the bound, until it is `enough`.
struct WeightQuery : NeighborQuery {
  const double* weights;
  double enough;
  double weight = 0;

  void add(uint32_t index, double /*squared*/) {
    weight += weights[index];
    if (weight >= enough) bound = -1;
  }
};

// Credits a row's weight to every point within the bound.
struct CreditQuery : NeighborQuery {
  double weight;
  double* totals;

  void add(uint32_t index, double /*squared*/) const { totals[index] += weight; }
};

// The core landmarks that have no cluster yet. The others are joined to their successors, so that a search
// passes over a whole range of them at once.
class Unclaimed {
 public:
  explicit Unclaimed(size_t size) : size_(static_cast<uint32_t>(size)), runs_(size + 1) {}

  // The first one from `index` on, or the number of landmarks.
  uint32_t next(uint32_t index) { return size_ - runs_.root(size_ - index); }
  void remove(uint32_t index) { runs_.join(size_ - index, size_ - index - 1); }

 private:
  uint32_t size_;
  DisjointSets runs_;  // numbered from the end, since a root is the least member
};

struct ClaimQuery : NeighborQuery {
  Unclaimed* unclaimed;
  std::vector<uint32_t>* claimed;

  bool skips(uint32_t first, uint32_t last) const { return unclaimed->next(first) >= last; }
  void add(uint32_t index, double /*squared*/) const {
    unclaimed->remove(index);
    claimed->push_back(index);
  }
};

// Half the way between the closest two landmarks, as a squared distance.
double half_least_gap(const Landmarks& landmarks) {
  std::vector<double> gaps(landmarks.size());
  landmarks.for_ranges([&](uint32_t first, uint32_t last) {
    MatrixOf<Neighbor> found(last - first, 2);
    landmarks.search().nearest(landmarks.point(first), last - first, 2, found.data());
    for (uint32_t i = first; i < last; ++i) gaps[i] = found[i - first][1].squared;
  });
  return landmarks.size() > 1 ? *std::min_element(gaps.begin(), gaps.end()) / 4 : 1;
}

// Where the rising curve of core distances, over the rows, is farthest below its chord. The knee is looked
// for in the upper half, so that most rows are core rows.
double knee_squared_distance(const Landmarks& landmarks, double min_samples) {
  // At the knee for min_samples itself, chance gaps break thin clusters apart.
  const double rows = std::floor(1.5 * resolvable_rows(landmarks, min_samples));
  const std::vector<double> squared = core_distances(landmarks, std::max(rows, 2.0));
  std::vector<std::pair<double, double>> curve;
  curve.reserve(landmarks.size());
  for (size_t i = 0; i < landmarks.size(); ++i)
    curve.emplace_back(std::sqrt(squared[i]), landmarks.weights()[i]);
  polled_sort(landmarks.context(), curve, std::less());
  const double total = std::accumulate(landmarks.weights().begin(), landmarks.weights().end(), 0.0);
  const double rise = curve.back().first - curve.front().first;
  double knee = curve.back().first;
  double deepest = -HUGE_VAL;
  double passed = 0;
  for (const auto& [distance, weight] : curve) {
    passed += weight;
    const double depth = rise * (passed / total) - distance;
    if (2 * passed < total || depth < deepest) continue;
    deepest = depth;
    knee = distance;
  }
  // The margin keeps evenly spaced rows together, whichever way their distances were rounded.
  return knee > 0 ? knee * knee * (1 + 1e-6) : half_least_gap(landmarks);
}

std::vector<double> weights_within(const Landmarks& landmarks, double squared_radius, double enough) {
  std::vector<double> weights(landmarks.size());
  landmarks.query_each(
      [&](uint32_t i) {
        return WeightQuery{{landmarks.point(i), squared_radius}, landmarks.weights().data(), enough};
      },
      [&](uint32_t i, const WeightQuery& query) { weights[i] = query.weight; });
  return weights;
}

// Replaces the estimates below `certain` with a count over all rows.
void recount(const Dataset& data, const Landmarks& landmarks, double squared_radius, double certain,
             std::vector<double>& weights) {
  std::vector<uint32_t> doubtful;
  for (uint32_t i = 0; i < landmarks.size(); ++i) {
    if (weights[i] < certain) doubtful.push_back(i);
  }
  if (doubtful.empty()) return;
  Context& context = data.context();
  const Reservation memory =
      context.reserve(NeighborSearch::bytes_for(doubtful.size(), data.width()), "the landmarks");
  Matrix points(doubtful.size(), data.width());
  for (size_t i = 0; i < doubtful.size(); ++i) {
    points.set_row(i, landmarks.point(doubtful[i]));
    weights[doubtful[i]] = 0;
  }
  const NeighborSearch search(std::move(points), [&] { context.poll(); });
  doubtful = search.reordered(doubtful);
  const double rows_per_weight = data.count() / data.weight();
  data.reduce(
      {.work_per_row = search.work_per_query(), .partial_bytes = search.size() * sizeof(double)},
      [&] { return std::vector<double>(search.size()); },
      [&](std::vector<double>& totals, const Tile& tile) {
        std::vector<CreditQuery> queries;
        for (size_t i = 0; i < tile.count; ++i)
          queries.push_back(
              {{tile.points + i * data.width(), squared_radius}, tile.weights[i], totals.data()});
        search.search(std::span(queries));
      },
      [&](std::vector<double>& totals) {
        for (size_t i = 0; i < totals.size(); ++i)
          weights[doubtful[i]] += std::exchange(totals[i], 0) * rows_per_weight;
      });
}

// A row in a sketch's sample weighs for rows that were left out, which do not lie where it does. Only a row
// far heavier than the mean is a true repeat.
void discount_own_weights(const Dataset& data, const Landmarks& landmarks, std::vector<double>& weights) {
  const double mean = data.count() / static_cast<double>(data.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    const double own = landmarks.weights()[i] * mean / landmarks.sampled_weight();
    weights[i] -= std::clamp(own, 1.0, 3 * mean) - 1;
  }
}

// Core landmarks with few other landmarks in reach make clusters fall apart that all rows would join.
void point_out_thin_sample(const Landmarks& landmarks, const std::vector<double>& weights, double needed) {
  size_t core = 0;
  size_t thin = 0;
  for (const double weight : weights) {
    core += weight >= needed ? 1 : 0;
    thin += weight >= needed && weight < resolvable_rows(landmarks, 0) ? 1 : 0;
  }
  if (4 * thin <= core) return;
  landmarks.context().notice("thin sample",
                             "the radius is small for a sample of the rows, so clusters may fall apart",
                             "Raise the radius, or the option \"landmarks\" (\"rows\" for a sketch).");
}

// The weight within the radius of each landmark; exact as far as `needed`.
std::vector<double> measure_neighborhoods(const Dataset& data, const Landmarks& landmarks,
                                          double squared_radius, double needed) {
  data.context().set_phase("finding core rows");
  if (landmarks.sampled_weight() == 0) return weights_within(landmarks, squared_radius, needed);
  // An estimate this high lies some ten of its standard deviations above what is needed.
  const double certain = std::pow(std::sqrt(needed) + 5 * std::sqrt(landmarks.sampled_weight()), 2);
  std::vector<double> weights = weights_within(landmarks, squared_radius, certain);
  if (landmarks.sampled()) recount(data, landmarks, squared_radius, certain, weights);
  if (data.census().estimated) discount_own_weights(data, landmarks, weights);
  point_out_thin_sample(landmarks, weights, needed);
  return weights;
}

Landmarks::Clusters flood(const Landmarks& landmarks, Unclaimed unclaimed, double squared_radius) {
  landmarks.context().set_phase("joining core rows");
  const NeighborSearch& search = landmarks.search();
  Landmarks::Clusters clusters{std::vector(landmarks.size(), Landmarks::kNoise), {}, false};
  std::vector<uint32_t> claimed;
  std::vector<ClaimQuery> queries;
  for (uint32_t seed = 0; (seed = unclaimed.next(seed)) < landmarks.size();) {
    unclaimed.remove(seed);
    for (claimed.assign(1, seed); !claimed.empty(); queries.clear()) {
      landmarks.context().poll();
      for (; !claimed.empty() && queries.size() < search.batch(); claimed.pop_back()) {
        clusters.labels[claimed.back()] = static_cast<uint32_t>(clusters.reaches.size());
        queries.push_back({{landmarks.point(claimed.back()), squared_radius}, &unclaimed, &claimed});
      }
      if (unclaimed.next(seed) < landmarks.size()) search.search(std::span(queries));
    }
    clusters.reaches.push_back(squared_radius);
  }
  return clusters;
}

}  // namespace

Model fit_dbscan(const Dataset& data, const FitOptions& options) {
  const Landmarks landmarks(data, options);
  const Reservation memory = landmarks.reserve_each(40, "the densities");
  const Encoding& encoding = data.encoding();
  double min_samples = options.min_samples ? static_cast<double>(*options.min_samples) : kDefaultMinSamples;
  // A radius from a sample is wider than one from all rows, so the default count grows with it.
  if (!options.radius && !options.min_samples) min_samples = resolvable_rows(landmarks, min_samples);
  const double radius =
      options.radius ? *options.radius : encoding.distance(knee_squared_distance(landmarks, min_samples));
  const double squared_radius = std::min(encoding.squared_distance(radius), DBL_MAX);

  const double needed = weight_reaching(min_samples);
  const std::vector<double> weights = measure_neighborhoods(data, landmarks, squared_radius, needed);
  Unclaimed core(landmarks.size());
  for (uint32_t i = 0; i < landmarks.size(); ++i) {
    if (weights[i] < needed) core.remove(i);
  }
  Model model = landmarks.cluster_model(flood(landmarks, std::move(core), squared_radius));
  model.facts.emplace_back("radius", radius);
  model.options.emplace_back("min_samples", min_samples);
  return model;
}

}  // namespace pgu
