#include <cfloat>

#include "fit/landmark_models.h"
#include "kernels/product.h"
#include "linalg/smooth_modes.h"
#include "methods/all.h"
#include "methods/kmeans/reference.h"
#include "methods/kmeans/search.h"
#include "methods/spectral/coarsening.h"
#include "methods/spectral/tuning.h"
#include "neighbors/neighbor_graph.h"

namespace pgu {
namespace {

constexpr Option<size_t> kNeighbors = neighbors_option(15);

// A Gaussian of the distance, in units of how far the two ends look for their neighbors (Zelnik-Manor and
// Perona).
SparseMatrix affinities(const Landmarks& landmarks, const SparseMatrix& nearest, double sharpness) {
  const double least_density = std::clamp(kFewRows / static_cast<double>(landmarks.data().size()), 1e-3, 1.0);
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
                                 : std::max(std::exp(-sharpness * spread), kLeastAffinity) * density;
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
  bool is_clear = false;
};

// Leaves out the eigenvectors that live on a small share of the rows.
void drop_islands(Modes& modes, const Array<double>& volumes) {
  const double total = sum_of(volumes);
  std::vector<size_t> kept;
  for (size_t m = 0; m < modes.values.size(); ++m) {
    // Its mean square is 1, so this is the inverse of the share that it lives on.
    double peakedness = 0;
    for (size_t i = 0; i < volumes.size(); ++i)
      peakedness += volumes[i] / total * std::pow(modes.vectors[m][i], 4);
    if (peakedness * kIslandShare <= 1) kept.push_back(m);
  }
  if (kept.size() < 2) return;
  for (size_t m = 0; m < kept.size(); ++m) {
    modes.values[m] = modes.values[kept[m]];
    if (kept[m] != m) modes.vectors.set_row(m, modes.vectors[kept[m]]);
  }
  modes.values.resize(kept.size());
}

enum class Aim : uint8_t { kShapes, kFewLargeParts };

// `k` is from 2 to one less than the landmarks, and there are at least 3 of those.
Partition cut_graph(const Landmarks& landmarks, const SparseMatrix& nearest, std::optional<size_t> k, Aim aim,
                    uint64_t seed) {
  Context& context = landmarks.context();
  const Coarsening coarsening(context, affinities(landmarks, nearest, aim == Aim::kShapes ? kSharpness : 1),
                              landmarks.weights(), std::max(kCoarseNodes, 16 * k.value_or(0)));
  const Coarsening::Level& graph = coarsening.coarsest();
  // The upper eigenvalues tell of single rows, not of clusters.
  const size_t count = k ? *k - 1 : std::clamp<size_t>(graph.links.size() / 2, 2, kMostChosenClusters);
  Modes modes = smooth_modes(context, laplacian(context, graph.links), graph.volumes, count, seed);
  Partition partition{k.value_or(0), {}, {}, modes.converged};
  if (!k) {
    if (aim == Aim::kFewLargeParts) drop_islands(modes, graph.volumes);
    partition.gaps = eigengaps(modes.values);
    for (KScore& gap : partition.gaps) {
      // Ratios favor the first cut. Differences weigh a few clusters alike.
      if (aim == Aim::kFewLargeParts)
        gap.score = gap.k <= kFewClusters ? std::optional(modes.values[gap.k - 1] - gap.loss) : std::nullopt;
    }
    const KScore& widest = *std::ranges::max_element(partition.gaps, {}, &KScore::score);
    partition.k = widest.k;
    partition.is_clear = aim == Aim::kShapes && widest.score >= kClearGap;
  }
  partition.labels =
      coarsening.refine(cluster_nodes(context, modes, graph.weights, partition.k, seed), partition.k);
  return partition;
}

// The widest gap may only set islands apart from all the rest, or be one of many narrow ones.
bool is_useful(const Partition& partition, const Array<double>& weights) {
  Array<double> sizes(partition.k);
  for (size_t i = 0; i < weights.size(); ++i) sizes[partition.labels[i]] += weights[i];
  std::ranges::sort(sizes, std::greater());
  return (partition.is_clear || partition.k <= kFewClusters) && sizes[1] >= kIslandShare * sizes[0];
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
    const SparseMatrix nearest = nearest_neighbors(landmarks, neighbors);
    partition = cut_graph(landmarks, nearest, options->n, Aim::kShapes, options->seed);
    if (!options->n && !is_useful(partition, landmarks.weights()))
      partition = cut_graph(landmarks, nearest, {}, Aim::kFewLargeParts, options->seed);
  }
  Model model =
      cluster_model(landmarks, landmarks.search().points(),
                    {std::move(partition.labels), Array<double>(partition.k, DBL_MAX)}, partition.converged);
  options.record(kNeighbors, std::max<size_t>(neighbors, 1));
  if (!partition.gaps.empty()) model.facts.emplace_back("criterion", "eigengap");
  model.k_scores = std::move(partition.gaps);
  if (!options->n)
    report_structure(
        data.context(),
        partition.is_clear ? Structure::kClear : judge_structure(data, {}, partition.k, false, options->seed),
        false, model);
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
