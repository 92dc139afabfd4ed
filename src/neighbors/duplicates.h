#pragma once

#include "base/disjoint_sets.h"
#include "rows/dataset.h"

namespace pgu {

// The sets of distinct rows that chains of steps within a squared distance connect. No step is ever too long.
// Unless `exact`, a step may be missed among very many wide rows.
DisjointSets connect_rows(const Dataset& data, double squared_radius, bool exact, uint64_t seed);

}  // namespace pgu
