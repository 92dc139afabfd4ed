#pragma once

#include <cstddef>

namespace pgu {

// Of the deviance per row. The likelihood is flat, so loadings need this to be right in their third digit.
constexpr double kTolerance = 1e-10;
// The usual bar for a feature to belong to a factor.
constexpr double kSalientLoading = 0.4;
// A feature that the factors explain in full would otherwise have an infinite likelihood.
constexpr double kLeastNoise = 1e-7;
// Subspace iteration finds the last factors quickly only with some directions to spare.
constexpr size_t kSpareDirections = 8;
// Sound data takes a few dozen steps and sweeps.
constexpr size_t kMostSteps = 500;
constexpr int kMostSweeps = 200;
// The rotation stops at this turn, and has settled at one that changes no loading in its third digit.
constexpr double kLeastAngle = 1e-7;
constexpr double kSettledAngle = 1e-4;

}  // namespace pgu
