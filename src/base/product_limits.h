#pragma once

#include <cstddef>

namespace pgu {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

constexpr size_t kMaxColumns = 1664;  // PostgreSQL's limit on a row
constexpr size_t kMaxFeatures = 16000;
constexpr size_t kMaxCovarianceFeatures = 4096;
constexpr size_t kMaxClusters = 65536;
constexpr size_t kMaxCategories = 256;
constexpr size_t kMaxModelBytes = 256 * kMiB;

// Within these, weighted sums of squares neither overflow nor vanish in double precision.
constexpr double kMaxMagnitude = 1e100;
constexpr double kMinMagnitude = 1e-100;
constexpr double kMaxWeight = 1e50;
// In a model of landmarks: a path through many of them may be far longer than any one coordinate.
constexpr double kMaxCoordinate = 1e20 * kMaxMagnitude;

// These refuse a fit before the work is done.
void require_feature_count(double features);
void require_covariance_width(size_t features, const char* hint = "Use fewer features.");
void require_storable(double bytes);

}  // namespace pgu
