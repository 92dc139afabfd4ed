#pragma once

#include "base/context.h"
#include "base/matrix.h"

namespace pgu {

// The rotation, k by k, that makes the k rows of `loadings` load on few features each. Every feature counts
// alike, whatever its variance (Kaiser, 1958).
Matrix varimax_rotation(Context& context, Matrix loadings);

}  // namespace pgu
