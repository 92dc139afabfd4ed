#pragma once

#include "fit/methods.h"

namespace pgu {

// Maximum likelihood factor analysis. Scores are the factors' expected values given the row.
Model fit_factor(Summary summary, const FitOptions& options);

}  // namespace pgu
