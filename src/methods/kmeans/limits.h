#pragma once

#include "fit/options.h"
#include "methods/kmeans/transport.h"

namespace pgu {

// The options that bound k-means' clusters.

constexpr Option<bool> kBalance = flag_option("balance");
constexpr Option<double> kMinSize = amount_option("min_size", "100");
constexpr Option<double> kMaxSize = amount_option("max_size", "500");
constexpr Option<double> kMaxRadius = amount_option("max_radius", "5000");

inline bool bounds_sizes(const FitOptions& options) {
  return options[kBalance] || options.given(kMinSize) || options.given(kMaxSize);
}

// Throws if they contradict each other.
void check_limits(const FitOptions& options);

// The k nearest to this one that can hold the rows.
size_t nearest_feasible_k(const Dataset& data, const FitOptions& options, size_t k);

// Throws if k clusters cannot hold the rows.
SizeBounds size_bounds(const Dataset& data, const FitOptions& options, size_t k);

}  // namespace pgu
