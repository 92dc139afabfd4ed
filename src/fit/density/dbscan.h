#pragma once

#include "fit/methods.h"

namespace pgu {

// DBSCAN (Ester, Kriegel, Sander and Xu). A border row joins its nearest core row.
Model fit_dbscan(const Dataset& data, const FitOptions& options);

}  // namespace pgu
