#pragma once

#include "fit/graph/disjoint_sets.h"
#include "fit/graph/landmarks.h"

namespace pgu {

struct Edge {
  uint32_t from;
  uint32_t to;
  double squared;  // length
};

// The shortest edges that join all `sets` of landmarks, by Boruvka's algorithm. An edge's squared length is
// the squared distance of its ends, or the `floors` of either end if that is more.
std::vector<Edge> spanning_edges(const Landmarks& landmarks, DisjointSets sets,
                                 const std::vector<double>& floors);

}  // namespace pgu
