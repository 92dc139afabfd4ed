#pragma once

#include "fit/graph/spanning_tree.h"
#include "fit/graph/sparse_matrix.h"

namespace pgu {

// Row i holds the squared distances to the `neighbors` nearest other landmarks, nearest first. There must be
// that many.
SparseMatrix nearest_neighbors(const Landmarks& landmarks, size_t neighbors);

// Links each landmark with its nearest, both ways, and joins the parts that this leaves by the shortest
// bridges. A link's value is value_of(from, to, squared distance, is a bridge), which must be symmetric.
SparseMatrix connected_graph(const Landmarks& landmarks, const SparseMatrix& nearest,
                             const std::function<double(uint32_t, uint32_t, double, bool)>& value_of);

}  // namespace pgu
