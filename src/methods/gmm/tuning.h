#pragma once

#include <cstddef>

namespace pgu {

// The sample.

// A mean needs some hundreds of rows, and a full covariance more for each dimension.
constexpr size_t kRowsPerComponent = 512;
constexpr size_t kRowsPerDimension = 32;
// Fewer rows would save nothing beside reading them all.
constexpr size_t kLeastSampleRows = 8192;
// It cannot spill, and is held several times over.
constexpr size_t kSampleValues = 1000000;

// Effort.

// Where a step costs next to nothing, there are restarts and a finer tolerance.
constexpr double kCheapWork = 2e6;
constexpr size_t kCheapRestarts = 4;
// In mean log likelihood. A step on all rows is dearer, so those stop sooner.
constexpr double kTolerance = 1e-4;
constexpr double kToleranceOnAllRows = 5e-4;
// The first step past the sample mostly removes the sample's noise, which one part in so many does as well.
constexpr size_t kPartOfFirstStep = 3;
// Enough to tell starts, and numbers of components, apart.
constexpr double kTrialTolerance = 3e-4;
constexpr size_t kTrialSteps = 40;
// The BIC of quick fits is noisy, so a few worse ones in a row do not end the search.
constexpr size_t kPatience = 4;
// Each k costs a fit.
constexpr size_t kDefaultMostComponents = 20;

// Choosing k.

// The last real component gains this many times as much as those after it, which only fit noise.
constexpr double kAbruptFall = 4;
// Components past such a fall are ignored if together they gain at most this share.
constexpr double kUnclaimedGain = 0.1;
// The mean probability of a row's own component, for two Gaussians that lie 3.3 deviations apart.
constexpr double kClearCertainty = 0.95;

// Starts.

// The spread within clusters settles after two rounds.
constexpr int kRescalings = 2;
// A column of few values must not hide the others.
constexpr double kMostStretch = 16;
// A smaller change of scale finds the same clusters again.
constexpr double kLeastStretch = 1.5;
// The shape of a column shows in a few cuts of a few rows.
constexpr size_t kMostSegments = 24;
constexpr size_t kRowsPerSegment = 8;
constexpr size_t kEnoughRows = 1024;

// Variances.

// Relative to a component's own variance: a fixed ridge would depend on units, and one from the overall
// variance would swamp tight, distant clusters.
constexpr double kRidge = 1e-6;
// A value is a tie if this share of the rows has it, amid a few others.
constexpr double kLeastTieShare = 0.01;
constexpr size_t kFewestOthers = 4;
// Of the tie's room; clear of the ratios of small whole numbers.
constexpr double kWidestGap = 0.27;
// A point is left out of the sums of a component whose log density is this far below the highest. Its share
// there is under 1e-8, as most shares are.
constexpr double kReach = 18.5;

}  // namespace pgu
