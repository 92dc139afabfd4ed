#pragma once

#include <array>

#include "base/product_limits.h"

namespace pgu::topic {

// The graph. More rows than this allows would hardly move the few thousand prototypes that a model keeps.
constexpr size_t kMostLinks = size_t{1} << 22;
constexpr size_t kUsualNeighbors = 30;
constexpr size_t kMostNeighbors = 200;
// In a small group, more neighbors than this share of the rows would link every topic to every other.
constexpr size_t kRowsPerNeighbor = 4;

// Cells are communities at a resolution of the square root of the rows, which gives about this many cells for
// each unit of it. With half as many, text loses 0.01 of adjusted mutual information.
constexpr double kCellsPerResolution = 8;
// A small group needs cells of a few rows, or its topics would have only one each.
constexpr double kLeastCellResolution = 24;

// These two keep a model under 64 MB: 12 MB of prototypes, and 40 MB of centers and profiles.
constexpr size_t kMostPrototypeValues = 3 * kMiB;
constexpr size_t kMostTopicValues = 40 * kMiB / (3 * sizeof(double));
constexpr size_t kMostPrototypes = 4096;
constexpr size_t kMostTopics = kMostPrototypes / 2;

// Prototypes with more values than fit in the cache are searched by shelf: the nearest few shelves only.
constexpr size_t kMostUnshelvedValues = 128 * kKiB;
constexpr size_t kShelfPrototypes = 32;
constexpr size_t kSearchedShelves = 5;
// Enough rows for each shelf to serve several while it is in the cache.
constexpr size_t kBatchValues = 256 * kKiB;

// Below this resolution a connected graph is one community.
constexpr double kLeastResolution = 1.0 / 16;
constexpr double kResolutionStep = 1.4142135623730951;
// Further rounds of Leiden's method seldom move a cell.
constexpr int kRounds = 2;
// A level is only chosen, or added as a finer one, while its topics have this many cells on average.
constexpr size_t kCellsPerTopic = 3;
// Each level has about this many times the topics of the one before.
constexpr size_t kBranching = 2;
// A broader level must come to about this many topics at least.
constexpr double kFewestTopics = 1.6;
// The silhouette is a mean over about this many cells.
constexpr size_t kJudgedCells = 1024;
// A given number of topics is merged from this many times as many. Any one start may end in a giant topic.
constexpr std::array kSurpluses = {1.0, 1.25, 1.6, 2.0};
// Topics without links merge as if this share of the smaller one's links joined them.
constexpr double kLeastTie = 0.01;

// A refit may choose any resolution that keeps the numbers of nearly as many rows as the best one.
constexpr double kContinuitySlack = 0.01;
// Fewer rows across an earlier border are not worth a prototype.
constexpr double kLeastPieceRows = 4;
// A group in which this share of the rows vote holds nothing new. The finer levels still show it.
constexpr double kFamiliarShare = 0.75;
// A topic continues only on the word of this many rows, or of this share of its rows if that is fewer.
constexpr double kLeastVotes = 10;
constexpr double kLeastVoteShare = 0.1;

}  // namespace pgu::topic
