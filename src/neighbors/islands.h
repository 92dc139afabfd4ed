#pragma once

#include "neighbors/neighbor_search.h"
#include "rows/dataset.h"

namespace pgu {

// A sample shows a group of rows only if it has about this many of them.
constexpr size_t kResolvedPoints = 24;

// The rows of small groups that lie apart from the rest, which a sample would thin out or miss. The
// candidates are the `most` rows that are farthest from kResolvedPoints points of the sample. The others lie
// within some distance of that many, and an island is what no steps of that length connect with them.
PointSet find_islands(const Dataset& data, const NeighborSearch& sample, size_t most);

}  // namespace pgu
