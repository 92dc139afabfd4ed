#pragma once

#include "base/error.h"
#include "fit/method.h"

namespace pgu {

// The options of fits that search for centers: k-means and mixtures.

constexpr Option<size_t> kRestarts = count_option("restarts", 1, 1e6);
constexpr Option<size_t> kMaxIter = count_option("max_iter", 1, INT32_MAX, 300);
constexpr Option<double> kTol = share_option("tol", 0, "0.0001");
constexpr Option<size_t> kKMin = count_option("k_min", 1, kMaxClusters);
constexpr Option<size_t> kKMax = count_option("k_max", 1, kMaxClusters);

constexpr Method::Notice kOutOfSteps{
    "it ran out of steps", "The model is usable, but may not be the best. Raise the option \"max_iter\"."};

// A Method::check.
inline void check_search_options(const FitOptions& options, size_t /*features*/) {
  if (options[kKMin] > options.given(kKMax).value_or(SIZE_MAX)) {
    throw Error(Fault::kBadParameter,
                formatted("expected \"k_min\" to be at most \"k_max\", got {} and {}", options[kKMin],
                          options[kKMax]),
                "Swap them, or leave one out.");
  }
  if (options.n && *options.n < options.init_centers.rows()) {
    throw Error(
        Fault::kBadParameter,
        formatted("expected at most {} centers in \"init\", got {}", *options.n, options.init_centers.rows()),
        "Pass NULL as the number of clusters to take it from \"init\".");
  }
}

}  // namespace pgu
