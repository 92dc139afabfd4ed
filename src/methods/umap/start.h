#pragma once

#include "neighbors/cell_index.h"

namespace pgu {

// Where the descent begins, with a row for each dimension: each row lies near its cell's place along the
// principal directions. The descent only mends a map locally, so this decides what lies beside what.
MatrixOf<float> starting_positions(Context& context, const CellIndex& index, size_t dimensions,
                                   uint64_t seed);

}  // namespace pgu
