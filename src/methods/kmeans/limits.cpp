#include "methods/kmeans/limits.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "fit/stability.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

// Sums of weights are rounded.
constexpr double kSlack = 1 + 1e-12;

void require_boundable(size_t k) {
  if (k <= kMostBoundedClusters) return;
  throw Error(Fault::kLimit,
              formatted("expected at most {} clusters of bounded size, got {}", kMostBoundedClusters, k),
              "Ask for fewer and larger clusters, or fit each region on its own with GROUP BY.");
}

}  // namespace

void check_limits(const FitOptions& options) {
  if (options[kMinSize] > options.given(kMaxSize).value_or(HUGE_VAL)) {
    throw Error(Fault::kBadParameter,
                formatted(R"(expected "min_size" to be at most "max_size", got {} and {})", options[kMinSize],
                          options[kMaxSize]),
                "Swap them, or leave one out.");
  }
  if (options.given(kMaxRadius) && (bounds_sizes(options) || options[kStability])) {
    throw Error(Fault::kBadParameter,
                R"(expected "max_radius" alone, got it with a bound on sizes or with "stability")",
                "Leave one of them out.");
  }
  if (bounds_sizes(options)) require_boundable(options.n.value_or(0));
}

size_t nearest_feasible_k(const Dataset& data, const FitOptions& options, size_t k) {
  const double fewest = std::ceil(data.weight() / kSlack / options.given(kMaxSize).value_or(HUGE_VAL));
  const double most =
      options.given(kMinSize) ? std::floor(data.weight() * kSlack / options[kMinSize]) : HUGE_VAL;
  return static_cast<size_t>(std::clamp(std::max(std::min(static_cast<double>(k), most), fewest), 1.0, 1e15));
}

SizeBounds size_bounds(const Dataset& data, const FitOptions& options, size_t k) {
  require_boundable(k);
  SizeBounds bounds{options[kMinSize], options.given(kMaxSize).value_or(data.weight())};
  const double even = data.weight() / static_cast<double>(k);
  if (data.has_whole_weights()) bounds = {std::ceil(bounds.least), std::floor(bounds.most)};
  if (bounds.least > even * kSlack || bounds.most * kSlack < even) {
    const bool too_few = bounds.least > even * kSlack;
    throw Error(Fault::kBadParameter,
                formatted("{} clusters with a {} of {} cannot hold rows that weigh {} in all", k,
                          too_few ? R"("min_size")" : R"("max_size")", options[too_few ? kMinSize : kMaxSize],
                          data.weight()),
                "Change the bound or the number of clusters, or pass NULL to have that chosen.");
  }
  if (data.largest_weight() > bounds.most * kSlack && !data.input().estimated) {
    throw Error(Fault::kBadParameter,
                formatted(R"(expected a "max_size" of at least {}, which equal rows weigh together, got {})",
                          data.largest_weight(), options[kMaxSize]),
                "Equal rows always share a cluster. Raise the bound, or add a column that tells them apart.");
  }
  if (!options[kBalance]) return bounds;
  return data.has_whole_weights() ? SizeBounds{std::floor(even), std::ceil(even)} : SizeBounds{even, even};
}

}  // namespace pgu
