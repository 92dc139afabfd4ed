#pragma once

#include "neighbors/frame.h"

namespace pgu {

struct ShortlistPlan {
  Frame frame;
  size_t candidates;
};

// How long codes and shortlists must be, for the shortlists to hold nearly all of each row's `k` nearest.
ShortlistPlan plan_shortlists(const Dataset& data, size_t k, uint64_t seed);

}  // namespace pgu
