#pragma once

#include "fit/methods.h"

namespace pgu {

// Symmetric FastICA with the log cosh contrast (Hyvärinen, 1999): on a sample, then a few steps on all rows.
Model fit_ica(const Dataset& data, const FitOptions& options);

}  // namespace pgu
