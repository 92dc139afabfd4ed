#pragma once

#include "methods/topic/lineage.h"
#include "model/model.h"

namespace pgu::topic {

struct LevelPlan {
  std::optional<size_t> topics;  // of the default level
  size_t most_topics = SIZE_MAX;
  const Lineage* lineage = nullptr;
  uint64_t seed = 0;
};

struct NestedTopics {
  std::vector<Grouping> levels;  // of the cells, from the broadest
  size_t default_level = 0;
  std::vector<KScore> tried;  // if the default level was chosen
};

NestedTopics nest_topics(Context& context, const Cells& cells, const LevelPlan& plan);

// The mean silhouette of some cells, over squared distances. A cell that is alone in its group has 0.
double silhouette(Context& context, const Cells& cells, const Grouping& groups);

}  // namespace pgu::topic
