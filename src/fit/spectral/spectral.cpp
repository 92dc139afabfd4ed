#include "fit/spectral/spectral.h"

#include <cfloat>

#include "fit/graph/neighbor_graph.h"
#include "fit/graph/smooth_modes.h"
#include "fit/kmeans/search.h"
#include "fit/spectral/coarsening.h"
#include "kernels/product.h"

namespace pgu {
namespace {

constexpr size_t kDefaultNeighbors = 15;
constexpr size_t kMostChosenClusters = 40;
// The eigenvectors are those of a graph of at most about this many nodes.
constexpr size_t kCoarseNodes = 3000;

// A Gaussian of the distance, in units of how far the two ends look for their neighbors (Zelnik-Manor and
// Perona). It is narrow, so that many neighbors keep a cluster connected without blurring a thin gap.
SparseMatrix affinities(const Landmarks& landmarks, size_t neighbors) {
  constexpr double kSharpness = 8;
  // Without a floor, a stray pair of rows would be cheaper to cut off than any cluster.
  constexpr double kLeastAffinity = 2e-5;
  // In their own units all links look alike, and with many rows a valley between clusters would be as dear to
  // cut as a cluster. So links that are longer than the median weaken with the density. Among few rows a
  // valley is a gap already, so the more rows, the weaker they may get.
  constexpr double kFewRows = 500;
  const double least_density = std::clamp(kFewRows / static_cast<double>(landmarks.data().size()), 1e-3, 1.0);
  // Bridges are weaker than any link, and the longest are cut first.
  constexpr double kBridgeAffinity = 1e-6;
  const SparseMatrix nearest = nearest_neighbors(landmarks, neighbors);
  std::vector<double> reaches(landmarks.size());
  std::vector<double> roots = landmarks.masses();
  for (size_t i = 0; i < landmarks.size(); ++i) {
    reaches[i] = std::max(std::sqrt(nearest[i].back().value), 1e-150);
    roots[i] = std::sqrt(roots[i]);
  }
  std::vector<double> sorted = reaches;
  const auto median = sorted.begin() + static_cast<ptrdiff_t>(sorted.size() / 2);
  std::ranges::nth_element(sorted, median);
  return connected_graph(landmarks, nearest, [&](const Link& link) {
    const auto [i, j, squared, span] = link;
    const double spread = squared / (reaches[i] * reaches[j]);
    const double density =
        std::clamp(std::pow(*median / std::max(reaches[i], reaches[j]), 2), least_density, 1.0);
    const double affinity = span ? kBridgeAffinity * std::pow(1e-3, *span)
                                 : std::max(std::exp(-kSharpness * spread), kLeastAffinity) * density;
    return affinity * (roots[i] * roots[j]);
  });
}

SparseMatrix laplacian(Context& context, const SparseMatrix& links) {
  return SparseMatrix::build(context, links.size(), links.entries() + links.size(),
                             [&](uint32_t i, const auto& add) {
                               for (const auto& [j, affinity] : links[i]) {
                                 add(j) = -affinity;
                                 add(i) += affinity;
                               }
                             });
}

// For each k from 2, the k-th eigenvalue and the gap above it. Plain differences grow with k whatever the
// data, so a gap is a ratio. Eigenvalues that are tiny beside the last count as equal.
std::vector<KScore> eigengaps(const std::vector<double>& values) {
  const double tiny = 1e-3 * values.back() + DBL_MIN;
  std::vector<KScore> gaps;
  for (size_t m = 0; m + 1 < values.size(); ++m)
    gaps.push_back({m + 2, values[m], (values[m + 1] + tiny) / (values[m] + tiny)});
  return gaps;
}

// k-means on the directions of the nodes among the first k eigenvectors, the constant one included.
std::vector<uint32_t> cluster_nodes(Context& context, const Modes& modes, const std::vector<double>& weights,
                                    size_t k, uint64_t seed) {
  const size_t size = weights.size();
  Reservation memory =
      context.reserve(static_cast<double>((size + 3 * k) * k * sizeof(double)), "the eigenvectors");
  PointSet nodes{Matrix(size, k), weights, true, std::move(memory)};
  for (size_t i = 0; i < size; ++i) {
    context.poll();
    double* node = nodes.points[i];
    node[0] = 1;
    for (size_t m = 1; m < k; ++m) node[m] = modes.vectors[m - 1][i];
    const double length = std::sqrt(kernels::dot(node, node, k));
    for (size_t m = 0; m < k; ++m) node[m] /= length;
  }
  Random random(seed);
  const NearestCenter centers(search_centers(context, nodes, {.k = k, .restarts = 3}, random).centers);
  NearestCenter::Scratch scratch;
  std::vector<uint32_t> labels(size);
  for (size_t i = 0; i < size; ++i) {
    context.poll();
    labels[i] = centers.find(nodes.points[i], scratch);
  }
  return labels;
}

struct Partition {
  size_t k;
  std::vector<uint32_t> labels;
  std::vector<KScore> gaps;
  bool converged = true;
};

// `k` is from 2 to one less than the landmarks, and there are at least 3 of those.
Partition cut_graph(const Landmarks& landmarks, size_t neighbors, std::optional<size_t> k, uint64_t seed) {
  Context& context = landmarks.context();
  const Coarsening coarsening(context, affinities(landmarks, neighbors), landmarks.weights(),
                              std::max(kCoarseNodes, 16 * k.value_or(0)));
  const Coarsening::Level& graph = coarsening.coarsest();
  // The upper eigenvalues tell of single rows, not of clusters.
  const size_t count = k ? *k - 1 : std::clamp<size_t>(graph.links.size() / 2, 2, kMostChosenClusters);
  const Modes modes = smooth_modes(context, laplacian(context, graph.links), graph.volumes, count, seed);
  Partition partition{k.value_or(0), {}, {}, modes.converged};
  if (!k) {
    partition.gaps = eigengaps(modes.values);
    partition.k =
        std::max_element(partition.gaps.begin(), partition.gaps.end(), [](const KScore& a, const KScore& b) {
          return a.score < b.score;
        })->k;
  }
  partition.labels =
      coarsening.refine(cluster_nodes(context, modes, graph.weights, partition.k, seed), partition.k);
  return partition;
}

}  // namespace

Model fit_spectral(const Dataset& data, const FitOptions& options) {
  const Landmarks landmarks(data, {.limit = options.landmarks.value_or(default_landmarks(data.width())),
                                   .seed = options.seed,
                                   .keeps_islands = true});
  const Reservation memory = landmarks.reserve_each(32, "the neighbor graph");
  const size_t size = landmarks.size();
  const size_t neighbors = std::min(options.neighbors.value_or(kDefaultNeighbors), size - 1);
  Partition partition{std::min(options.n.value_or(2), size), std::vector<uint32_t>(size)};
  if (partition.k == size) {
    std::iota(partition.labels.begin(), partition.labels.end(), 0);
  } else if (partition.k > 1) {
    partition = cut_graph(landmarks, neighbors, options.n, options.seed);
  }
  Model model = landmarks.cluster_model(landmarks.search().points(),
                                        {std::move(partition.labels), std::vector(partition.k, DBL_MAX)},
                                        partition.converged);
  model.options.emplace_back("neighbors", std::max<size_t>(neighbors, 1));
  if (!partition.gaps.empty()) model.facts.emplace_back("criterion", "eigengap");
  model.k_scores = std::move(partition.gaps);
  return model;
}

}  // namespace pgu
