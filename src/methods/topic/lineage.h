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
  // Divides the groups of rows that lie across the border between two earlier topics.
  Grouping split_at_borders(Grouping cells) const;
  // Must come before any of the following.
  void place_rows(Grouping cells_of_rows) { cells_of_rows_ = std::move(cells_of_rows); }

  const ClusterTree& earlier() const { return earlier_; }
  // Cells go together if most of their rows vote for the same earlier topic of the default level.
  Grouping earlier_topics() const;
  // Sends back the cells that have only strayed from a continuing topic, to another or to a group of familiar
  // rows.
  Grouping settled(const Grouping& groups) const;

  struct Match {
    Array<uint32_t> labels;  // the earlier topic that each group continues, or kNew
    Array<double> cast;      // the votes of each group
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
  Array<Tally> count_votes(const Grouping& groups_of_rows, size_t level) const;
  // For each cell, the earlier topic of the default level with the most votes, if more than this share of its
  // rows gave them; or else kNew.
  Array<uint32_t> favorites(double least_share) const;
  Array<double> rows_in(const Grouping& groups) const;

  ClusterTree earlier_;
  Array<uint32_t> votes_;  // an earlier leaf for each row, or kNew
  Grouping cells_of_rows_;
};

}  // namespace pgu::topic
