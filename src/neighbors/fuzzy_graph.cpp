#include "neighbors/fuzzy_graph.h"

#include <cfloat>
#include <numeric>

#include "base/error.h"

namespace pgu {
namespace {

// Of a row's mean distance. Where many neighbors tie for nearest, no rate gives the weights their sum.
constexpr float kLeastBandwidth = 1e-3F;
constexpr float kSumTolerance = 1e-3F;
constexpr int kMostSteps = 50;
// Keeps every weight well above 0.
constexpr float kLargestExponent = 30;

constexpr size_t kTaskRows = 256;

template <class Visit>
void for_rows(Context& context, size_t rows, double work_per_row, const Visit& visit) {
  context.parallel_for(
      divide_up(rows, kTaskRows), static_cast<double>(rows) * work_per_row, [&](size_t task, size_t) {
        for (size_t row = task * kTaskRows; row < std::min(rows, (task + 1) * kTaskRows); ++row)
          visit(static_cast<uint32_t>(row));
      });
}

float membership(float gap, float rate) { return std::exp(-std::min(gap * rate, kLargestExponent)); }

// The logarithm of the sum is convex in the rate, so Newton's steps from 0 never overshoot.
float rate_for_sum(std::span<const float> gaps, float target) {
  float rate = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    float sum = 0;
    float slope = 0;
    for (const float gap : gaps) {
      const float weight = membership(gap, rate);
      sum += weight;
      slope += weight * gap;
    }
    if (sum <= target * (1 + kSumTolerance)) break;
    const float fall = sum * std::log(sum / target);
    if (fall >= (1 / kLeastBandwidth - rate) * slope) return 1 / kLeastBandwidth;
    rate += fall / slope;
  }
  return rate;
}

}  // namespace

void to_memberships(std::span<float> squared, Metric metric) {
  const auto count = static_cast<double>(squared.size());
  double total = 0;
  float nearest = 0;  // Rows at the same point do not count.
  for (float& value : squared) {
    value = std::min(metric == Metric::kCosine ? value : std::sqrt(value), FLT_MAX);
    total += value;
    if (nearest == 0) nearest = value;
  }
  for (float& value : squared)
    value = value > nearest ? static_cast<float>((value - nearest) * count / total) : 0;
  const float rate = rate_for_sum(squared, static_cast<float>(std::log2(count + 1)));
  for (float& value : squared) value = membership(value, rate);
}

FuzzyGraph::FuzzyGraph(Context& context, RowGraph nearest, Metric metric)
    : indexes_(std::move(nearest.indexes)), weights_(std::move(nearest.squared)), starts_(size() + 1) {
  if (indexes_.size() > UINT32_MAX) {
    throw Error(Fault::kLimit,
                formatted("expected at most {} links between rows, got {}", UINT32_MAX, indexes_.size()),
                "Lower the option \"neighbors\", or fit on a sample of the rows.");
  }
  context.set_phase("weighing links");
  const size_t k = indexes_.columns();
  for_rows(context, size(), 200 * static_cast<double>(k),
           [&](uint32_t row) { to_memberships({weights_[row], k}, metric); });
  unite_mutual_links(context);
  index_one_way_links(context);
}

// Marks them with a negative weight. The lower row of a pair writes both of its entries.
void FuzzyGraph::unite_mutual_links(Context& context) {
  const size_t k = indexes_.columns();
  for_rows(context, size(), static_cast<double>(k * (k + 50)), [&](uint32_t row) {
    for (size_t a = 0; a < k; ++a) {
      const uint32_t other = indexes_[row][a];
      if (other < row) continue;
      const auto b =
          static_cast<size_t>(std::find(indexes_[other], indexes_[other] + k, row) - indexes_[other]);
      if (b == k) continue;
      float& forth = weights_[row][a];
      float& back = weights_[other][b];
      forth = back = -std::min(forth + back - forth * back, 1.0F);
    }
  });
}

void FuzzyGraph::index_one_way_links(Context& context) {
  const uint32_t* targets = indexes_.data();
  float* weights = weights_.data();
  for (size_t at = 0; at < indexes_.size(); ++at) {
    if (at % 65536 == 0) context.poll();
    starts_[targets[at]] += weights[at] > 0 ? 1 : 0;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  incoming_.resize(starts_.back());
  for (auto at = static_cast<uint32_t>(indexes_.size()); at-- > 0;) {
    if (at % 65536 == 0) context.poll();
    if (weights[at] > 0) incoming_[--starts_[targets[at]]] = at;
    weights[at] = std::abs(weights[at]);
  }
}

}  // namespace pgu
