#pragma once

#include "model/model.h"

namespace pgu::plot {

// `kind` is profile, elbow or scree. Without one, it is the one that suits the model.
std::string model_plot(const Model& model, std::optional<std::string_view> kind, const Poll& poll);

}  // namespace pgu::plot
