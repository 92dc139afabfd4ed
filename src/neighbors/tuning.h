#pragma once

#include "base/product_limits.h"

// The constants of the searches over all rows.
namespace pgu::neighbor_tuning {

// Up to this many multiplications, comparing every pair costs no more than building an index.
constexpr double kExactWork = 4e9;
// The exact search holds this many coordinates of wide points at a time.
constexpr size_t kBandValues = 1500000;

// The frame. Its directions need only be roughly right, since survivors are measured in full.
constexpr size_t kPilotValues = 1600000;
constexpr size_t kMostPilotRows = 4096;
constexpr int kPowerSteps = 1;
// In typical distances from the origin. Longer pilot rows are shortened, so that none decides a direction.
constexpr double kLongestPilotRow = 2;

// Cells. With a multiple of the square root of the rows, finding a row's cell costs less than searching.
constexpr double kCellsPerRootOfRows = 2;
constexpr size_t kSampleRowsPerCell = 24;
constexpr int kLloydSteps = 2;

// A row chooses its cells among those nearest to its own, which are this many times as many.
constexpr size_t kCellsPerProbe = 4;
// Rows of one cell that search together, so that each probed cell is read once for all of them.
constexpr size_t kTaskRows = 256;

// Nearest rows. At 128 bytes a code, a million rows take half of the default memory.
constexpr size_t kNearestDepth = 128;
// How many rows each is compared with, at least, and for each place on its shortlist.
constexpr size_t kNearestScan = 4000;
constexpr size_t kScanPerCandidate = 64;
// The share of what projection drops from a row that counts toward its distances. It would be 1 if those
// parts were unrelated, but in near rows they are alike.
constexpr float kDroppedShare = 0.4F;
// A shortlist has room for k rows and a few more for rounding, times an excess for what projection drops.
constexpr size_t kSpareCandidates = 4;
constexpr double kMostExcess = 8;
// Codes double in length while the excess is greater than this, and while they stay within this size.
constexpr double kGoodExcess = 2.5;
constexpr size_t kMostCodeBytes = 128 * kMiB;
// A trial on a sample finds the excess.
constexpr size_t kLeastTrialRows = 256;
constexpr size_t kMostTrialRows = 2048;
constexpr size_t kTrialQueries = 48;
constexpr size_t kTrialNeighbors = 10;
constexpr double kTrialRecall = 0.98;
// Neighbors among all rows are closer than in a sample, and harder to tell apart. So this much is assumed.
constexpr double kExcessPerDroppedShare = 5;

// Duplicates. They are so much closer than other rows that fewer coordinates tell them apart.
constexpr size_t kDuplicateDepth = 64;
constexpr size_t kDuplicateCandidates = 8;
// No cell that may hold a twin is left out while there are at most this many pairs of rows.
constexpr double kDuplicatePairs = 1.2e10;
constexpr size_t kDuplicateScan = 4096;
// Each round joins every set to its nearest ones, so a few are enough.
constexpr int kDuplicateRounds = 8;

// Shortlists are written this many entries at a time, and measured with this many coordinates in memory.
constexpr size_t kWaveEntries = 256 * kKiB;
constexpr size_t kSliceValues = 6 * kMiB;
// Narrower slices would spend their time on finding rows.
constexpr size_t kLeastSliceWidth = 32;

}  // namespace pgu::neighbor_tuning
