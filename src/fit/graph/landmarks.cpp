#include "fit/graph/landmarks.h"

#include <numeric>

#include "base/envelope.h"
#include "base/error.h"
#include "base/product_limits.h"
#include "data/canonical_order.h"
#include "fit/cluster_totals.h"
#include "fit/graph/islands.h"
#include "fit/linalg/dense.h"
#include "kernels/product.h"
#include "model/landmark_clusters.h"
#include "model/landmark_map.h"

namespace pgu {
namespace {

// Of the landmarks, for the rows of islands.
constexpr size_t kIslandShare = 10;

PointSet draw_at_most(const Dataset& data, size_t limit, uint64_t seed) {
  // A sample by weight has only about the size that is asked for.
  for (size_t rows = limit;; rows -= rows / 32 + 1) {
    PointSet sample = draw_sample(data, rows, {}, {}, seed);
    if (sample.size() <= limit) return sample;
  }
}

}  // namespace

size_t default_landmarks(size_t width) {
  // Without a tree, time grows with the square of the landmarks, times their width.
  constexpr size_t kMostValues = size_t{1} << 22;
  return width <= NeighborSearch::kWidestTree ? 100000 : std::min<size_t>(32768, kMostValues / width);
}

void merge_equal_points(Context& context, PointSet& set) {
  constexpr uint32_t kFree = UINT32_MAX;
  const size_t width = set.width();
  const size_t slots = std::bit_ceil(2 * set.size());
  const Reservation memory = context.reserve(static_cast<double>(slots * sizeof(uint32_t)), "the landmarks");
  std::vector<uint32_t> table(slots, kFree);
  uint32_t kept = 0;
  for (size_t i = 0; i < set.size(); ++i) {
    context.poll();
    double* point = set.points[i];
    for (size_t j = 0; j < width; ++j) point[j] += 0.0;  // -0 would hash apart from 0
    size_t slot = hash_row(point, width) % slots;
    while (table[slot] != kFree && !std::equal(point, point + width, set.points[table[slot]]))
      slot = (slot + 1) % slots;
    if (table[slot] != kFree) {
      set.weights[table[slot]] += set.weights[i];
      continue;
    }
    if (kept != i) set.points.set_row(kept, point);
    set.weights[kept] = set.weights[i];
    table[slot] = kept++;
  }
  set.points.resize_rows(kept);
  set.weights.resize(kept);
}

Landmarks::Landmarks(const Dataset& data, const Plan& plan)
    : data_(data), limit_(plan.limit), drawn_(std::min(plan.limit, plan.drawn)) {
  const bool adds_islands = plan.keeps_islands && sampled();
  if (adds_islands) drawn_ -= limit_ / kIslandShare;
  context().set_phase("choosing landmarks");
  require_storable(static_cast<double>(std::min(drawn_, data.size()) * data.width() * sizeof(double)));
  PointSet sample = draw_at_most(data, drawn_, plan.seed);
  if (!data.encoding().is_identity()) merge_equal_points(context(), sample);
  const double rows_per_weight = data.count() / data.weight();
  for (double& weight : sample.weights) weight *= rows_per_weight;
  sample.memory = {};
  memory_ = context().reserve(NeighborSearch::bytes_for(sample.size(), data.width() + 2), "the landmarks");
  search_.emplace(std::move(sample.points), [&] { context().poll(); });
  weights_ = search_->reordered(sample.weights);
  for (const double weight : weights_)
    own_weights_.push_back(std::max(weight / std::max(sampled_weight(), 1.0), std::min(weight, 1.0)));
  if (adds_islands) add_islands();
}

// Their rows take the place of those that the sample has of them.
void Landmarks::add_islands() {
  PointSet all = find_islands(data_, *search_, limit_ / kIslandShare);
  if (all.size() == 0) return;
  merge_equal_points(context(), all);
  const Reservation memory =
      context().reserve(NeighborSearch::bytes_for(size() + all.size(), data_.width() + 2), "the landmarks");
  std::vector<Neighbor> equals(all.size());
  for_query_ranges(context(), *search_, all.size(), [&](uint32_t first, uint32_t last) {
    search_->nearest(all.points[first], last - first, 1, &equals[first], 0);
  });
  std::vector<bool> replaced(size() + 1);
  for (const Neighbor& equal : equals) replaced[equal.index] = true;
  std::vector<double> own_weights;
  for (double& weight : all.weights) {
    weight *= data_.count() / data_.weight();
    own_weights.push_back(std::max(weight / std::max(data_.sampled_rows(), 1.0), std::min(weight, 1.0)));
  }
  all.points.reserve_rows(size() + all.size());
  for (size_t i = 0; i < size(); ++i) {
    if (replaced[i]) continue;
    all.points.append(point(i));
    all.weights.push_back(weights_[i]);
    own_weights.push_back(own_weights_[i]);
  }
  search_.emplace(std::move(all.points), [&] { context().poll(); });
  weights_ = search_->reordered(all.weights);
  own_weights_ = search_->reordered(own_weights);
}

std::vector<double> Landmarks::weights_up_to(double most) const {
  std::vector<double> weights = weights_;
  for (size_t i = 0; i < size(); ++i) weights[i] = std::min(weights[i], own_weights_[i] * most);
  return weights;
}

double Landmarks::sampled_weight() const {
  return std::max(data_.sampled_rows(), sampled() ? data_.count() / static_cast<double>(drawn_) : 0);
}

std::vector<double> Landmarks::masses() const {
  const double heaviest = *std::max_element(weights_.begin(), weights_.end());
  std::vector<double> masses = weights_;
  for (double& mass : masses) mass = std::max(mass / heaviest, 1e-6);
  return masses;
}

Model Landmarks::cluster_model(const Matrix& points, const Clusters& clusters, bool converged) const {
  const size_t width = data_.width();
  LandmarkClusters::Parameters parameters{Matrix(0, width)};
  std::vector<uint32_t> renamed(clusters.reaches.size(), kNoise);
  std::vector<uint32_t> first_members;
  for (uint32_t i = 0; i < points.rows(); ++i) {
    const uint32_t label = clusters.labels[i];
    if (label == kNoise || renamed[label] != kNoise) continue;
    renamed[label] = static_cast<uint32_t>(first_members.size());
    first_members.push_back(i);
    parameters.reaches.push_back(clusters.reaches[label]);
  }
  const size_t k = first_members.size();
  if (k > kMaxClusters) {
    throw Error(
        Fault::kLimit, concat("expected at most ", kMaxClusters, " clusters, got ", k),
        "Raise the option \"min_samples\", or the second argument: the radius or the least cluster size.");
  }
  const Reservation table_memory = reserve_clusters(data_, k);
  const Reservation memory = context().reserve(NeighborSearch::bytes_for(points.rows(), width), "the model");

  parameters.centers = Matrix(k, width);
  parameters.landmarks.reserve_rows(points.rows());
  for (size_t i = 0; i < points.rows() && k > 0; ++i) {
    context().poll();
    const bool is_noise = clusters.labels[i] == kNoise;
    if (is_noise && !clusters.keeps_noise) continue;
    parameters.landmarks.append(points[i]);
    parameters.labels.push_back(is_noise ? static_cast<uint32_t>(k) : renamed[clusters.labels[i]]);
  }
  auto body = std::make_unique<LandmarkClusters>(std::move(parameters), [&] { context().poll(); });

  data_.context().set_phase("describing clusters");
  ClusterTotals totals = measure_clusters(data_, *body);
  for (size_t label = 0; label < k; ++label) {
    std::vector<double> center(totals.means[label], totals.means[label + 1]);
    const bool has_mean = totals.weights[label] > 0 && data_.encoding().project_center(center.data());
    body->set_center(label, has_mean ? center.data() : points[first_members[label]]);
  }
  Model model = describe_clusters(data_, std::move(body), std::move(totals));
  add_facts(model, converged);
  return model;
}

Model Landmarks::projection_model(Matrix axes, size_t neighbors, bool converged) const {
  const Reservation memory = context().reserve(
      NeighborSearch::bytes_for(size(), data_.width()) + 2 * static_cast<double>(axes.bytes()), "the model");
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (size_t c = 0; c < axes.rows(); ++c) {
    context().poll();
    const double mean = kernels::dot(axes[c], weights_.data(), size()) / total;
    for (size_t i = 0; i < size(); ++i) axes[c][i] -= mean;
    fix_sign(axes[c], size());
  }
  Model model(data_.encoding(),
              std::make_unique<LandmarkMap>(search_->points(), transposed(axes),
                                            std::max<size_t>(neighbors, 1), [&] { context().poll(); }));
  add_facts(model, converged);
  model.options.emplace_back("neighbors", std::max<size_t>(neighbors, 1));
  return model;
}

void Landmarks::add_facts(Model& model, bool converged) const {
  model.facts = {{"iterations", 1}, {"converged", converged}, {"estimated", data_.size() > limit_}};
  model.options = {{"landmarks", limit_}};
}

}  // namespace pgu
