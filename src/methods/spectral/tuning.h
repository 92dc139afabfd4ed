#pragma once

#include <cstddef>

namespace pgu {

// Each candidate costs an eigenvector.
constexpr size_t kMostChosenClusters = 40;
// Of eigenvalues. A line without clusters has a ratio of 4 between its first two.
constexpr double kClearGap = 6;
// Groups that are this much smaller than the rest are islands, and no answer to how the rows divide.
constexpr double kIslandShare = 0.03;
// The eigenvectors are those of a graph of at most about this many nodes.
constexpr size_t kCoarseNodes = 3000;
// The affinity is narrow, so that many neighbors keep a cluster connected without blurring a thin gap.
constexpr double kSharpness = 8;
// Without a floor, a stray pair of rows would be cheaper to cut off than any cluster.
constexpr double kLeastAffinity = 2e-5;
// In their own units all links look alike, and with many rows a valley between clusters would be as dear to
// cut as a cluster. So links that are longer than the median weaken with the density. Among this few rows a
// valley is a gap already; the more there are, the weaker links may get.
constexpr double kFewRows = 500;
// Bridges are weaker than any link, and the longest are cut first.
constexpr double kBridgeAffinity = 1e-6;
// Of a node's volume. A node with only weaker links may be a cluster of its own.
constexpr double kWeakLink = 1e-3;
// A border moves by about a node at each level.
constexpr int kMostSweeps = 3;

}  // namespace pgu
