#pragma once

#include "fit/options.h"
#include "methods/topic/cells.h"
#include "model/cluster_tree.h"

namespace pgu::topic {

// How the topics of a refit descend from those of "init". A row votes for the earlier topic of its nearest
// earlier prototype, if that is as near as its own neighbors are. So the rows of a new topic do not vote.
class Lineage {
 public:
  static constexpr uint32_t kNew = UINT32_MAX;

  // `rows` are those of the graph.
  Lineage(const Dataset& rows, const RowGraph& graph, const FitOptions& options);
  // Must come before any of the following.
  void place_rows(Grouping cells_of_rows) { cells_of_rows_ = std::move(cells_of_rows); }

  const ClusterTree& earlier() const { return earlier_; }
  // Cells go together if most of their rows vote for the same earlier topic of the default level.
  Grouping earlier_topics() const;
  // Sends back the cells that have only strayed from one continuing topic to another.
  Grouping settled(Grouping groups) const;

  struct Match {
    Array<uint32_t> labels;  // the earlier topic that each group continues, or kNew
    double kept = 0;         // the share of the votes that these honor
  };
  // `groups` are of cells, and `level` is of the earlier tree.
  Match match(const Grouping& groups, size_t level) const;

 private:
  struct Tally {
    uint32_t group;
    uint32_t earlier;
    double votes;
  };

  // From the most votes.
  Array<Tally> count_votes(const Grouping& groups, size_t level) const;
  // For each cell, the earlier topic of the default level that most of its rows vote for, or kNew.
  Array<uint32_t> majorities() const;
  Array<double> rows_in(const Grouping& groups) const;

  ClusterTree earlier_;
  Array<uint32_t> votes_;  // an earlier leaf for each row, or kNew
  Grouping cells_of_rows_;
};

}  // namespace pgu::topic
