#pragma once

#include "fit/methods.h"

namespace pgu {

// Locally linear embedding (Roweis and Saul).
Model fit_lle(const Dataset& data, const FitOptions& options);

}  // namespace pgu
