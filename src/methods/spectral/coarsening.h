#pragma once

#include "linalg/sparse_matrix.h"

namespace pgu {

// A graph of affinities, and ever smaller ones whose nodes are tightly linked groups of the nodes before. A
// cut between groups costs the same in every graph, so the small one can be cut in place of the large one.
class Coarsening {
 public:
  struct Level {
    SparseMatrix links;     // symmetric, with no diagonal
    Array<double> volumes;  // the affinities of each node's members, in sum
    Array<double> weights;
    Array<uint32_t> groups;  // each node's group in the next level
  };

  // Goes on until there are at most `enough` nodes, or only weak links.
  Coarsening(Context& context, SparseMatrix links, Array<double> weights, size_t enough);

  const Level& coarsest() const { return levels_.back(); }
  // From labels below `k` of the coarsest nodes to those of the finest, mending the borders at each level.
  Array<uint32_t> refine(Array<uint32_t> labels, size_t k) const;

 private:
  size_t form_groups(Level& level) const;
  Level contract(const Level& level, size_t count) const;
  void mend_borders(const SparseMatrix& links, Array<uint32_t>& labels, size_t k) const;

  Context& context_;
  std::vector<Level> levels_;
};

}  // namespace pgu
