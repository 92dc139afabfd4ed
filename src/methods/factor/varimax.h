#pragma once

#include "base/context.h"
#include "base/matrix.h"

namespace pgu {

// The rotation, k by k, that makes the k rows of `loadings` load on few features each. Every feature counts
// alike, whatever its variance (Kaiser, 1958). The flag is false if the sweeps ran out before it settled.
std::pair<Matrix, bool> varimax_rotation(Context& context, Matrix loadings);

}  // namespace pgu
