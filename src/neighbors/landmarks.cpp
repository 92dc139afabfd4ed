#include "neighbors/landmarks.h"

#include "base/product_limits.h"
#include "neighbors/islands.h"
#include "neighbors/resolution.h"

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
  search_.emplace(std::move(sample.points), [&] { context().poll(); });
  weights_ = search_->reordered(sample.weights);
  if (plan.drawn == SIZE_MAX) noise_ = clump_distance(context(), *search_);
  if (noise_ > 0) {
    sample = merge_clumps(context(), *search_, weights_, noise_);
    search_.emplace(std::move(sample.points), [&] { context().poll(); });
    weights_ = search_->reordered(sample.weights);
  }
  for (const double weight : weights_)
    own_weights_.push_back(std::max(weight / std::max(sampled_weight(), 1.0), std::min(weight, 1.0)));
  if (adds_islands) add_islands();
}

// Their rows take the place of those that the sample has of them.
void Landmarks::add_islands() {
  PointSet all = find_islands(data_, *search_, limit_ / kIslandShare);
  if (all.size() == 0) return;
  merge_equal_points(context(), all);
  Array<Neighbor> equals(all.size());
  for_query_ranges(context(), *search_, all.size(), [&](uint32_t first, uint32_t last) {
    search_->nearest(all.points[first], last - first, 1, &equals[first], 0);
  });
  std::vector<bool> replaced(size() + 1);
  for (const Neighbor& equal : equals) replaced[equal.index] = true;
  Array<double> own_weights;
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

Array<double> Landmarks::weights_up_to(double most) const {
  Array<double> weights = weights_;
  for (size_t i = 0; i < size(); ++i) weights[i] = std::min(weights[i], own_weights_[i] * most);
  return weights;
}

double Landmarks::sampled_weight() const {
  return std::max(data_.sampled_rows(), sampled() ? data_.count() / static_cast<double>(drawn_) : 0);
}

Array<double> Landmarks::masses() const {
  const double heaviest = *std::ranges::max_element(weights_);
  Array<double> masses = weights_;
  for (double& mass : masses) mass = std::max(mass / heaviest, 1e-6);
  return masses;
}

}  // namespace pgu
