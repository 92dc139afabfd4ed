#pragma once

#include "base/random.h"
#include "linalg/sparse_matrix.h"
#include "neighbors/fuzzy_graph.h"

// Communities by Leiden's method (Traag, Waltman and van Eck). They maximize modularity: the share of the
// link weight that stays within a community, less `resolution` times the sum of the squared shares of the
// volume.
namespace pgu::topic {

// A group for each node. The groups run from 0, and each has a node.
struct Grouping {
  // Each node alone.
  static Grouping of_singles(size_t nodes);
  // Any labels, renumbered in the order in which they appear.
  static Grouping of_labels(Array<uint32_t> labels);

  // These nodes, in the groups that `outer` makes of these groups.
  Grouping within(const Grouping& outer) const;
  // Sums a value of the nodes over each group.
  Array<double> sums(const Array<double>& values) const;

  Array<uint32_t> labels;
  size_t count = 0;
};

// A graph whose nodes stand for groups of rows.
struct Network {
  size_t size() const { return volumes.size(); }
  template <class Visit>
  void for_links(size_t node, const Visit& visit) const {
    for (const auto& [other, weight] : links[node]) visit(other, weight);
  }

  SparseMatrix links;     // symmetric, and none from a node to itself
  Array<double> volumes;  // the weight of all links of a node's rows, those among them included
};

// A node for each group.
Network contract(Context& context, const FuzzyGraph& graph, const Grouping& groups);
Network contract(Context& context, const Network& network, const Grouping& groups);

// One round from single rows.
Grouping find_communities(Context& context, const FuzzyGraph& graph, double resolution, Random& random);
// One round, which leaves the modularity of `start` no lower.
Grouping find_communities(Context& context, const Network& network, double resolution, Grouping start,
                          Random& random);

double modularity(const Network& network, const Grouping& groups, double resolution);

}  // namespace pgu::topic
