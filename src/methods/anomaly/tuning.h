#pragma once

#include <cstddef>

namespace pgu::anomaly {

// Enough rows for the percentiles. They cannot spill.
constexpr size_t kSampleRows = 8192;
constexpr size_t kSampleValues = 1000000;

// A panel is so small that it seldom holds an anomaly, so anomalies cannot vouch for each other. It is large
// enough to hold a row of most groups that have a tenth of the rows.
constexpr size_t kPanelRows = 12;
// The rows farthest from the mean, which are most of the anomalies, get no seat.
constexpr double kOutermostShare = 0.0999;
// More only steady the mean.
constexpr size_t kPanels = 64;
// The panels share this many different rows, which is what scoring costs.
constexpr size_t kMostExemplars = 256;

// The ellipsoid is fitted to this share of the rows, the innermost, which settles in a few rounds.
constexpr double kCoreShare = 0.6;
constexpr int kCoreRounds = 4;
constexpr size_t kCoreRows = 2048;
// Of the mean variance. No direction counts as narrower, or rounding would pass for an anomaly.
constexpr double kLeastVariance = 0.01;
// On wider points it would cost more than the panels.
constexpr size_t kWidestEllipsoid = 256;

}  // namespace pgu::anomaly
