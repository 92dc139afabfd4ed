#pragma once

#include "neighbors/row_graph.h"

namespace pgu {

// UMAP's graph (McInnes, Healy and Melville). A row is tied to its nearest neighbor with weight 1, and to the
// others with weights that fall off at a rate of its own. A link weighs the chance that either end holds it.
// The graph takes over the memory of the RowGraph, and adds at most half as much again.
class FuzzyGraph {
 public:
  // Weights fall off with 1 - cos under the cosine metric, and with the distance otherwise.
  FuzzyGraph(Context& context, RowGraph nearest, Metric metric);

  size_t size() const { return indexes_.rows(); }
  // Each counts from both ends.
  size_t links() const { return indexes_.size() + incoming_.size(); }
  size_t degree(size_t row) const { return indexes_.columns() + starts_[row + 1] - starts_[row]; }

  // Calls visit(other, weight) once for each row that is linked to this one: first its own neighbors, nearest
  // first. The weight is above 0, at most 1, and the same from both ends.
  template <class Visit>
  void for_links(size_t row, const Visit& visit) const {
    const auto k = static_cast<uint32_t>(indexes_.columns());
    for (uint32_t a = 0; a < k; ++a) visit(indexes_[row][a], weights_[row][a]);
    for (uint32_t at = starts_[row]; at < starts_[row + 1]; ++at)
      visit(incoming_[at] / std::max(k, 1U), weights_.data()[incoming_[at]]);
  }

 private:
  void unite_mutual_links(Context& context);
  void index_one_way_links(Context& context);

  MatrixOf<uint32_t> indexes_;
  MatrixOf<float> weights_;
  Array<uint32_t> starts_;    // of each row's part of incoming_
  Array<uint32_t> incoming_;  // where in indexes_ a row is named by rows that it does not name
};

// Turns one row's squared distances to its neighbors, rising, into its own weights for them.
void to_memberships(std::span<float> squared, Metric metric);

}  // namespace pgu
