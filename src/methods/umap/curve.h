#pragma once

#include "kernels/map_forces.h"

namespace pgu {

// The curve nearest to one that is 1 up to `min_dist`, from 0 to 1, and falls exponentially beyond.
kernels::MapCurve curve_for(double min_dist);

}  // namespace pgu
