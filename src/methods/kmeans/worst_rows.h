#pragma once

#include "rows/dataset.h"

namespace pgu {

// The points with the highest error, worst first, leaving out those within the squared distance `served` of a
// center.
Matrix worst_rows(const Dataset& data, const Matrix& centers, size_t count, double served);

}  // namespace pgu
