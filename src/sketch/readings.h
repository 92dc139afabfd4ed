#pragma once

#include "features/layout.h"

namespace pgu {

// Sketches of one table may have read it differently: one may know more of its columns than the other, or
// come from a release with other defaults.

// `layout` with all that `other` knows better, or `layout` itself if there is nothing. Done both ways, it
// gives layouts that are the same if the sketches can merge.
std::shared_ptr<const Layout> reconciled(const std::shared_ptr<const Layout>& layout, const Layout& other);

// Throws unless rows of both layouts mean the same.
void require_same_reading(const Layout& layout, const Layout& other);

}  // namespace pgu
