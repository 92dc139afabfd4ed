#include "neighbors/shortlist_plan.h"

#include "kernels/codes.h"
#include "neighbors/bands.h"
#include "neighbors/tuning.h"

namespace pgu {
namespace {

using namespace neighbor_tuning;

// Rows that come after the frame's pilot, as far as there are any, since its directions flatter its own rows.
Matrix trial_points(const Dataset& data) {
  const size_t count =
      std::min(data.size(), std::clamp(kPilotValues / data.width(), kLeastTrialRows, kMostTrialRows));
  const Array<uint32_t> rows = first_rows(std::min(data.size(), kMostPilotRows + count));
  return gather_points(data, std::span(rows).last(count));
}

// How many candidates it takes for each neighbor, if the points search among themselves by projection.
double tried_excess(Context& context, const Frame& frame, const Matrix& points) {
  const size_t count = points.rows();
  const Frame::Projected projected = frame.project(points.data(), count);
  const Array<uint32_t> all = first_rows(count);
  Array<float> biases(count);
  for (size_t i = 0; i < count; ++i) biases[i] = kDroppedShare * frame.dropped(projected, i);
  MatrixOf<double> ranks(kTrialQueries, kTrialNeighbors);
  context.parallel_for(
      kTrialQueries, static_cast<double>(kTrialQueries * points.size()), [&](size_t query, size_t) {
        Array<float> estimates = biases;
        kernels::add_squared_distances(projected.points[query], projected.points.data(),
                                       projected.points.columns(), all.data(), count, estimates.data());
        Array<std::pair<double, size_t>> nearest;
        for (size_t i = 0; i < count; ++i) {
          if (i != query)
            nearest.emplace_back(kernels::squared_distance(points[query], points[i], points.columns()), i);
        }
        std::ranges::partial_sort(nearest, nearest.begin() + kTrialNeighbors);
        estimates[query] = HUGE_VALF;
        for (size_t j = 0; j < kTrialNeighbors; ++j) {
          const float own = estimates[nearest[j].second];
          ranks[query][j] =
              1.0 + std::ranges::count_if(estimates, [own](float other) { return other < own; });
        }
      });
  const auto enough = ranks.begin() + static_cast<ptrdiff_t>(kTrialRecall * ranks.size());
  std::nth_element(ranks.begin(), enough, ranks.end());
  return *enough / kTrialNeighbors;
}

}  // namespace

ShortlistPlan plan_shortlists(const Dataset& data, size_t k, uint64_t seed) {
  data.context().set_phase("finding a subspace");
  const Matrix trial = data.width() > kNearestDepth ? trial_points(data) : Matrix();
  for (size_t depth = kNearestDepth;; depth *= 2) {
    Frame frame(data, depth, seed);
    const double excess = std::max(1 + kExcessPerDroppedShare * frame.dropped_share(),
                                   frame.projects() ? tried_excess(data.context(), frame, trial) : 1);
    if (excess <= kGoodExcess || depth == kernels::kMostCodeDepth || 2 * depth * data.size() > kMostCodeBytes)
      return {std::move(frame), static_cast<size_t>(std::min(excess, kMostExcess) * (k + kSpareCandidates))};
  }
}

}  // namespace pgu
