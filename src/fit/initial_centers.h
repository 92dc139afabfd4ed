#pragma once

#include "fit/options.h"
#include "rows/dataset.h"

namespace pgu {

// The centers of the option "init" as points of this dataset.
Matrix initial_centers(const Dataset& data, const FitOptions& options);

}  // namespace pgu
