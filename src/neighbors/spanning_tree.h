#pragma once

#include "base/disjoint_sets.h"
#include "linalg/sparse_matrix.h"
#include "neighbors/landmarks.h"

namespace pgu {

struct Edge {
  uint32_t from;
  uint32_t to;
  double squared;  // length
};

// The shortest edges that join all `sets` of landmarks, by Boruvka's algorithm. An edge's squared length is
// the squared distance of its ends, or the `floors` of either end if that is more.
Array<Edge> spanning_edges(const Landmarks& landmarks, DisjointSets sets, const Array<double>& floors);

// The same for single landmarks, but along the links to their `nearest` as far as those join them.
Array<Edge> spanning_edges(const Landmarks& landmarks, const SparseMatrix& nearest,
                           const Array<double>& floors);

void sort_by_length(Context& context, Array<Edge>& edges);

}  // namespace pgu
