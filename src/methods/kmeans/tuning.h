#pragma once

#include <cstddef>

namespace pgu {

// The sample that is searched.

// Fewer rows would save nothing beside reading them all.
constexpr size_t kLeastSearchRows = 8192;
// This many place a center well, and are taken while they are cheap.
constexpr size_t kAmpleRowsPerCenter = 192;
constexpr size_t kMostAmpleRows = 24576;
// With fewer, the search fits the noise of the sample.
constexpr size_t kLeastRowsPerCenter = 32;
// It cannot spill, and fits the margin of the smallest budget.
constexpr size_t kSampleValues = 2000000;
// The last steps take a larger sample, while a step on it is far cheaper than a pass.
constexpr size_t kMostPolishRows = 131072;
// From here a pass over all rows is dear, and a sample of twice the size saves several.
constexpr size_t kManyCenters = 128;
// A sample by error gets about this many rows of each cluster that has fewer in the pilot.
constexpr double kFewPilotPoints = 8;
// Rows served this much worse than the average may be a cluster that the sample missed.
constexpr double kStrayFactor = 25;
// They get a second search if their error is this share of one cluster's.
constexpr double kStrayShare = 0.1;

// Wide points are searched in a subspace.

// Below this work for a step, finding the subspace costs more than it saves.
constexpr size_t kSubspaceWork = 20000000;
// Its width: enough directions to keep the centers apart.
constexpr size_t kCurveWidth = 96;
constexpr size_t kSearchWidth = 64;
// The directions need only be roughly right.
constexpr size_t kPilotValues = 1200000;
constexpr int kPowerSteps = 2;

// Effort.

// Where a step costs next to nothing, steps go on until no row moves.
constexpr size_t kCheapStepWork = 4000000;
// Elsewhere they stop at a gain that nobody would notice.
constexpr double kTolerance = 1e-4;
// The search of a quick fit stops at this gain.
constexpr double kQuickTolerance = 1e-2;
// Past this, restarts find the same clusters again.
constexpr size_t kMostRestarts = 4;
// Breathing gets about this work, within a range of passes.
constexpr double kBreathingWork = 1e10;
constexpr double kFewestPasses = 40;
// After a breath, only the centers near the change have far to go.
constexpr size_t kSettlingSteps = 20;
// Looking distances up beats working them out from this width, once this many centers stay where they are.
constexpr size_t kLeastTableWidth = 16;
constexpr size_t kLeastStillCenters = 16;
// A larger table would leave the cache.
constexpr size_t kMostTableBytes = size_t{32} << 20;
// Moving single rows matters only in small clusters, and settles in a few rounds.
constexpr size_t kSmallCluster = 128;
constexpr int kRounds = 8;
// While rows drift, centers go this much of a step past their means. At 1 they would oscillate.
constexpr double kFurther = 0.7;
// Rows that differ only by rounding could keep emptying a cluster.
constexpr size_t kMostRefills = 16;

// Many centers.

// From here, a search for all centers at once spends its time on centers that are far from a row.
constexpr size_t kRegionalCenters = 512;
// Smaller regions would have more of their rows at a border.
constexpr size_t kCentersPerRegion = 64;
constexpr size_t kRowsPerRegion = 256;
// Wide rows seldom spread in more.
constexpr size_t kMostRegionDimensions = 16;
// For the steps that mend the borders.
constexpr double kRegionalPolishWork = 2e10;
// Where a pass is this dear, the last steps on all rows gain too little for their cost.
constexpr double kDearPassWork = 2e10;
constexpr double kDearTolerance = 1e-3;

// Bounds on sizes.

// The flow between clusters has an edge for each pair.
constexpr size_t kMostBoundedClusters = 1024;
// Centers are placed on this many rows each, within this work, until a step gains less than this share of the
// error.
constexpr size_t kBalanceRowsPerCenter = 160;
constexpr double kBalanceWork = 3e9;
constexpr double kBalanceTolerance = 1e-4;
// Prices are carried to all rows through samples that grow by this factor.
constexpr size_t kPriceGrowth = 4;
// A cluster's size in the next sample is off by about its root. This many times as many rows are allowed to
// move.
constexpr double kMovableRoots = 8;
// Those rows cannot spill, and are held several times over.
constexpr size_t kBorderValues = 500000;
// Of each cluster. They let the flow go on, roughly, where it needs more than the rows at the borders.
constexpr size_t kStandIns = 128;
constexpr int kMostPriceRounds = 12;
// Many equal rows on a border keep any prices from meeting the bounds. If that costs more than this share of
// a cluster, the centers are shaken, by one more step of this share of their radius each time.
constexpr double kRoughBalance = 0.004;
constexpr double kShake = 0.02;
constexpr int kMostShakes = 12;

// A bound on the radius.

// Steps toward the smallest enclosing balls after each growth, and toward each ball's center.
constexpr int kBallRounds = 4;
constexpr int kBallSteps = 24;
// Each growth splits this share of the clusters that are too wide, since splitting one relieves its
// neighbors.
constexpr size_t kWidePerSplit = 6;
// A sample is covered by a slightly smaller radius, so that few other rows are left outside.
constexpr double kSampleRadius = 0.99;
// After this many looks at all rows, the centers stay and rows outside only get new ones.
constexpr int kMovingRounds = 6;

// Choosing k.

// Beyond this, people name the number.
constexpr size_t kDefaultMostClusters = 100;
// In units of the trend. Nearby values choose alike on blobs, topics and unclustered data from 1 to 768
// dimensions.
constexpr double kPerLogCluster = 1.3;
constexpr double kPerClusterOfFewRows = 3;
constexpr double kPerBend = 1.5;
constexpr double kLargestBend = 1.5;
// That of one dimension.
constexpr double kSteepestTrend = 2;
// However many dimensions there are, splitting a cluster gains this much by fitting its noise.
constexpr double kFlattestTrend = 0.03;

// An elbow counts from this bend, which noise in the curve seldom reaches. Sharp is more than an even square
// has at 4.
constexpr double kLeastBend = 0.45;
constexpr double kSharpBend = 0.55;
// A curve that ends sooner than this many times its elbow is traced again from farther out.
constexpr size_t kRoomPastElbow = 3;
// Without an elbow, the knee is taken from the curve up to here, whatever "k_max" is.
constexpr size_t kKneeClusters = 20;
// A cluster with a smaller share is no use where none stands out.
constexpr double kLeastUsefulShare = 0.005;

// Judging the structure.

// A few searches on this many rows cost little beside the curve.
constexpr size_t kReferenceRows = 2048;
// A sum of this many rows is close to a Gaussian.
constexpr size_t kMixedRows = 12;
// By how many deviations the rows must beat a reference.
constexpr double kReferenceDeviations = 2.5;

}  // namespace pgu
