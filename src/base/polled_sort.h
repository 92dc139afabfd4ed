#pragma once

#include <algorithm>

#include "base/context.h"

namespace pgu {

// std::sort that can be cancelled. `less` must order all items, so that every library sorts them alike.
template <class Items, class Less>
void polled_sort(Context& context, Items& items, const Less& less) {
  uint16_t comparisons = 0;
  std::ranges::sort(items, [&](const auto& a, const auto& b) {
    if (++comparisons == 0) context.poll();
    return less(a, b);
  });
}

}  // namespace pgu
