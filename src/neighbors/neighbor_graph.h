#pragma once

#include "linalg/sparse_matrix.h"
#include "neighbors/spanning_tree.h"

namespace pgu {

// The landmarks are so many and so wide that their neighbors come from the approximate search.
bool has_approximate_neighbors(const Landmarks& landmarks);

// Row i holds the squared distances to the `neighbors` nearest other landmarks, nearest first. There must be
// that many.
SparseMatrix nearest_neighbors(const Landmarks& landmarks, size_t neighbors);

struct Link {
  uint32_t from;
  uint32_t to;
  double squared;
  // Of a bridge: 0 for the shortest and 1 for the longest, on a logarithmic scale.
  std::optional<double> span;
};

// Links each landmark with its nearest, both ways, and joins the parts that this leaves by the shortest
// bridges. value_of must be symmetric.
SparseMatrix connected_graph(const Landmarks& landmarks, const SparseMatrix& nearest,
                             const std::function<double(const Link&)>& value_of);

}  // namespace pgu
