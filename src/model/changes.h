#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model.h"

namespace pgu {

// One cluster of either model. A new one has no `previous`, and one that has gone no `current`.
struct ClusterChange {
  struct Cluster {
    uint32_t number;
    double share;
  };

  std::string_view status() const {
    return !previous ? "new" : !current ? "gone" : has_moved ? "moved" : "same";
  }

  std::optional<Cluster> current;
  std::optional<Cluster> previous;
  std::string feature;  // whose mean moved most
  double shift = 0;     // in the cluster's own deviations
  bool has_moved = false;
};

// Matches the clusters of two clusterings by place. By number, with those that have gone at the end.
std::vector<ClusterChange> cluster_changes(const Model& earlier, const Model& later, const Poll& poll);

}  // namespace pgu
