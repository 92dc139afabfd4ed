#pragma once

#include "base/product_limits.h"

namespace pgu::umap_tuning {

// By default a map lays out and keeps as many rows as these allow, which fits the default memory. A picture
// gains nothing from more.
constexpr size_t kMostRows = 250000;
constexpr size_t kMostModelBytes = 36 * kMiB;
constexpr size_t kMostLinks = 8000000;

// The start. A cell counts as at most this many typical distances away, so that none decides a direction.
constexpr double kFarthestCell = 2;
constexpr int kPowerSteps = 8;
constexpr double kStartSide = 10;  // as in umap-learn

// The descent. More epochs keep a few more neighbors; more exchanges of positions for the same steps do not.
constexpr size_t kEpochs = 384;
constexpr size_t kStepsPerEpoch = 8;
// Pushes grow from nothing to this many times a pull. Early on, rows can then pass each other to join their
// groups; later, the groups open up and show their detail. UMAP's constant ratio would be 0.83 here.
constexpr double kLastPush = 2;
// A row's partners are drawn this many at a time, and each is used a few times, since drawing costs more than
// a step.
constexpr size_t kSlots = 32;
constexpr size_t kEpochsPerDraw = 24;
// It shares no factor with kSlots.
constexpr size_t kSlotStride = 13;
// The rows of one task, whose positions and partners stay in the cache.
constexpr size_t kBlockRows = 256;

// Placing a new row. Scanning twice as many rows places it no better.
constexpr size_t kScannedRows = 1000;
constexpr size_t kPlacingNeighbors = 15;
// On the map, a neighbor this far away counts half.
constexpr double kPlacingReach = 0.3;
constexpr int kPlacingSteps = 3;

}  // namespace pgu::umap_tuning
