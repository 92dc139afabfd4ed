#pragma once

#include <cstdint>
#include <functional>

#include "base/matrix.h"

namespace pgu {

constexpr size_t kMostBlockPoints = 160;

// Cuts wide points into blocks, again and again at the mean of the coordinate that varies most. That parts
// the values of a category, so the box around a block says much about rows of a table, though little about
// embeddings. `order` holds the rows of `points`, and is sorted by block. Returns where each block starts,
// and then the number of points.
Array<uint32_t> cut_into_blocks(const Matrix& points, Array<uint32_t>& order,
                                const std::function<void()>& poll);

}  // namespace pgu
