#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace pgu {

// Fills each NaN among the scaled features from the normal center, or the few exemplars, that the other
// values are nearest to. False if the model has neither.
bool fill_from_nearest(const Model& model, std::span<double> scaled);

// The ways in which the model can fill each NaN of a raw row, best first. There may be none.
std::vector<std::vector<double>> completions(const Model& model, std::span<const double> raw,
                                             const Poll& poll);

}  // namespace pgu
