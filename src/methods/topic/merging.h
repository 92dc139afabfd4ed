#pragma once

#include "methods/topic/cells.h"

namespace pgu::topic {

// Merges nodes two at a time until `count` are left. A merge costs what it adds to the squared error (Ward),
// divided by how strongly the two are linked. So a small island joins its nearest topic, and takes no place
// of its own.
Grouping merge_down(Context& context, Cells nodes, size_t count);

}  // namespace pgu::topic
