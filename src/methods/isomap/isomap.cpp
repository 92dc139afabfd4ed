#include <queue>

#include "fit/landmark_models.h"
#include "linalg/symmetric_eigen.h"
#include "methods/all.h"
#include "neighbors/neighbor_graph.h"

// Paths are measured from some landmarks, the pivots. Classical scaling places those, and every landmark is
// then placed by its distances to them (de Silva and Tenenbaum).
namespace pgu {
namespace {

constexpr Option<size_t> kNeighbors = neighbors_option(10);

// Of the largest variance. Anything less is the rounding of the paths.
constexpr double kLeastVariance = 1e-6;

// Each pivot costs a search of the whole graph, so the more landmarks, the fewer pivots.
constexpr size_t kMostPivots = 512;
constexpr size_t kManyLandmarks = 16384;

// Near landmarks have near indexes, so even steps cover the data evenly.
Array<uint32_t> choose_pivots(size_t landmarks, size_t dimensions) {
  const size_t affordable = kMostPivots / (landmarks <= kMostPivots      ? 1
                                           : landmarks <= kManyLandmarks ? 2
                                                                         : 4);
  const size_t count = std::min(landmarks, std::max(affordable, 4 * dimensions));
  Array<uint32_t> pivots(count);
  for (size_t p = 0; p < count; ++p) pivots[p] = static_cast<uint32_t>((2 * p + 1) * landmarks / (2 * count));
  return pivots;
}

// Dijkstra's algorithm. Writes the lengths in multiples of `unit`.
void measure_paths(Context& context, const SparseMatrix& graph, uint32_t source, double unit, float* out) {
  using Arrival = std::pair<double, uint32_t>;
  const auto later = [](const Arrival& a, const Arrival& b) { return a.first > b.first; };
  std::priority_queue<Arrival, std::vector<Arrival>, decltype(later)> frontier;
  Array<double> lengths(graph.size(), HUGE_VAL);
  for (frontier.emplace(lengths[source] = 0, source); !frontier.empty();) {
    const auto [length, at] = frontier.top();
    frontier.pop();
    if (length > lengths[at]) continue;
    if (at % 64 == 0) context.poll();
    out[at] = static_cast<float>(length / unit);
    for (const auto& [next, step] : graph[at]) {
      if (length + step < lengths[next]) frontier.emplace(lengths[next] = length + step, next);
    }
  }
}

double longest_link(const SparseMatrix& graph) {
  double longest = 0;
  for (size_t i = 0; i < graph.size(); ++i) {
    for (const auto& link : graph[i]) longest = std::max(longest, link.value);
  }
  return longest;
}

// Row c, times the squared paths from the pivots to a landmark, is its coordinate c, up to a constant.
Matrix placing_rows(Context& context, const MatrixOf<float>& paths, const Array<uint32_t>& pivots,
                    const Array<double>& masses, size_t dimensions) {
  const size_t count = pivots.size();
  double total = 0;
  for (const uint32_t pivot : pivots) total += masses[pivot];
  Array<double> shares(count);
  for (size_t p = 0; p < count; ++p) shares[p] = masses[pivots[p]] / total;
  Matrix products(count, count);
  Array<double> means(count);
  for (size_t p = 0; p < count; ++p) {
    context.poll();
    for (size_t q = 0; q < count; ++q) {
      products[p][q] = -0.5 * paths[p][pivots[q]] * paths[p][pivots[q]];
      means[p] += shares[q] * products[p][q];
    }
  }
  const double mean = std::inner_product(means.begin(), means.end(), shares.begin(), 0.0);
  for (size_t p = 0; p < count; ++p) {
    for (size_t q = 0; q <= p; ++q)
      products[p][q] = (products[p][q] - means[p] - means[q] + mean) * std::sqrt(shares[p] * shares[q]);
  }
  const SymmetricEigen eigen(context, std::move(products), dimensions);
  const Array<double>& variances = eigen.values();
  while (dimensions > 0 && !(variances[dimensions - 1] > kLeastVariance * variances[0])) --dimensions;
  if (dimensions == 0) return Matrix(0, count);
  Matrix rows = eigen.vectors(dimensions);
  for (size_t c = 0; c < dimensions; ++c) {
    for (size_t p = 0; p < count; ++p) rows[c][p] *= -0.5 * std::sqrt(shares[p] / variances[c]);
  }
  return rows;
}

// Classical scaling of the shortest paths in the neighbor graph (Tenenbaum, de Silva and Langford).
Model fit_isomap(const Dataset& data, AppliedOptions& options) {
  Context& context = data.context();
  const Landmarks landmarks(data, landmark_plan(data, options));
  const size_t size = landmarks.size();
  const size_t neighbors = std::min(options.use(kNeighbors), size - 1);
  options.record(kNeighbors, std::max<size_t>(neighbors, 1));
  const size_t dimensions = std::min({options->n.value_or(2), data.encoding().features().size(), size - 1});
  // 1 - cos does not add up along a path, as the chords between directions do.
  const bool in_metres = data.encoding().layout().metric() == Metric::kHaversine;
  const SparseMatrix graph =
      connected_graph(landmarks, nearest_neighbors(landmarks, neighbors), [&](const Link& link) {
        return in_metres ? data.encoding().distance(link.squared) : std::sqrt(link.squared);
      });
  const double unit = longest_link(graph);
  if (unit == 0) return projection_model(landmarks, Matrix(0, size), neighbors, true);

  context.set_phase("measuring paths");
  const Array<uint32_t> pivots = choose_pivots(size, dimensions);
  MatrixOf<float> paths(pivots.size(), size);
  context.parallel_for(pivots.size(), 20 * static_cast<double>(pivots.size() * graph.entries()),
                       [&](size_t p, size_t) {
                         context.set_progress(static_cast<double>(p) / static_cast<double>(pivots.size()));
                         measure_paths(context, graph, pivots[p], unit, paths[p]);
                       });

  const Matrix placing = placing_rows(context, paths, pivots, landmarks.masses(), dimensions);
  Matrix axes(placing.rows(), size);
  context.parallel_for(axes.rows(), static_cast<double>(axes.rows() * paths.size()), [&](size_t c, size_t) {
    for (size_t p = 0; p < pivots.size(); ++p) {
      context.poll();
      const double factor = placing[c][p] * unit;
      for (size_t i = 0; i < size; ++i) axes[c][i] += factor * paths[p][i] * paths[p][i];
    }
  });
  return projection_model(landmarks, std::move(axes), neighbors, true);
}

constexpr const OptionSpec* kOptions[] = {&kLandmarks, &kNeighbors, &kMetricOption};

}  // namespace

const Method isomap_fit{.name = "isomap",
                        .function = "isomap_fit",
                        .n = SecondArgument::count("number of dimensions"),
                        .options = kOptions,
                        .work = fit_isomap};

}  // namespace pgu
