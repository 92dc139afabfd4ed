#pragma once

#include "fit/methods.h"

namespace pgu {

// HDBSCAN* (Campello, Moulavi and Sander), with clusters selected by excess of mass.
Model fit_hdbscan(const Dataset& data, const FitOptions& options);

}  // namespace pgu
