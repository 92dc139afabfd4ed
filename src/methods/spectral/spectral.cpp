#include <cfloat>

#include "fit/landmark_models.h"
#include "kernels/product.h"
#include "linalg/smooth_modes.h"
#include "methods/all.h"
#include "methods/kmeans/search.h"
#include "methods/spectral/coarsening.h"
#include "methods/spectral/tuning.h"
#include "neighbors/neighbor_graph.h"

namespace pgu {
namespace {

constexpr Option<size_t> kNeighbors = neighbors_option(15);

// A Gaussian of the distance, in units of how far the two ends look for their neighbors (Zelnik-Manor and
// Perona).
SparseMatrix affinities(const Landmarks& landmarks, size_t neighbors) {
  const double least_density = std::clamp(kFewRows / static_cast<double>(landmarks.data().size()), 1e-3, 1.0);
  const SparseMatrix nearest = nearest_neighbors(landmarks, neighbors);
  Array<double> reaches(landmarks.size());
  Array<double> roots = landmarks.masses();
  for (size_t i = 0; i < landmarks.size(); ++i) {
    reaches[i] = std::max(std::sqrt(nearest[i].back().value), 1e-150);
    roots[i] = std::sqrt(roots[i]);
  }
  const double median = median_of(reaches);
  return connected_graph(landmarks, nearest, [&](const Link& link) {
    const auto [i, j, squared, span] = link;
    const double spread = squared / (reaches[i] * reaches[j]);
    const double density =
        std::clamp(std::pow(median / std::max(reaches[i], reaches[j]), 2), least_density, 1.0);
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
std::vector<KScore> eigengaps(const Array<double>& values) {
  const double tiny = 1e-3 * values.back() + DBL_MIN;
  std::vector<KScore> gaps;
  for (size_t m = 0; m + 1 < values.size(); ++m)
    gaps.push_back({m + 2, values[m], (values[m + 1] + tiny) / (values[m] + tiny)});
  return gaps;
}

// k-means on the directions of the nodes among the first k eigenvectors, the constant one included.
Array<uint32_t> cluster_nodes(Context& context, const Modes& modes, const Array<double>& weights, size_t k,
                              uint64_t seed) {
  const size_t size = weights.size();

  PointSet nodes{Matrix(size, k), weights, true};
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
  Array<uint32_t> labels(size);
  for (size_t i = 0; i < size; ++i) {
    context.poll();
    labels[i] = centers.find(nodes.points[i], scratch);
  }
  return labels;
}

struct Partition {
  size_t k;
  Array<uint32_t> labels;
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
    partition.k = std::ranges::max_element(partition.gaps, {}, &KScore::score)->k;
  }
  partition.labels =
      coarsening.refine(cluster_nodes(context, modes, graph.weights, partition.k, seed), partition.k);
  return partition;
}

// k-means on the leading eigenvectors of the neighbor graph (Ng, Jordan and Weiss).
Model fit_spectral(const Dataset& data, AppliedOptions& options) {
  const Landmarks landmarks(data, landmark_plan(data, options).with_islands());
  const size_t size = landmarks.size();
  const size_t neighbors = std::min(options.use(kNeighbors), size - 1);
  Partition partition{std::min(options->n.value_or(2), size), Array<uint32_t>(size)};
  if (partition.k == size) {
    std::ranges::iota(partition.labels, 0);
  } else if (partition.k > 1) {
    partition = cut_graph(landmarks, neighbors, options->n, options->seed);
  }
  Model model =
      cluster_model(landmarks, landmarks.search().points(),
                    {std::move(partition.labels), Array<double>(partition.k, DBL_MAX)}, partition.converged);
  options.record(kNeighbors, std::max<size_t>(neighbors, 1));
  if (!partition.gaps.empty()) model.facts.emplace_back("criterion", "eigengap");
  model.k_scores = std::move(partition.gaps);
  return model;
}

constexpr const OptionSpec* kOptions[] = {&kLandmarks, &kNeighbors, &kMetricOption};

}  // namespace

const Method spectral_fit{.name = "spectral",
                          .function = "spectral_fit",
                          .n = SecondArgument::count("number of clusters"),
                          .options = kOptions,
                          .work = fit_spectral};

}  // namespace pgu
