#pragma once

#include "kernels/map_forces.h"
#include "neighbors/fuzzy_graph.h"

namespace pgu {

// Moves rows from `start` until linked rows lie near each other and others apart. Both matrices have a row
// for each dimension and a column for each row of the graph, whose order must be random.
MatrixOf<float> descend(Context& context, const FuzzyGraph& graph, const MatrixOf<float>& start,
                        kernels::MapCurve curve, uint64_t seed);

}  // namespace pgu
