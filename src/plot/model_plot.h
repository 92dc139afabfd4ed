#pragma once

#include "model/model.h"
#include "plot/plot_options.h"

namespace pgu::plot {

// `kind` is profile, tree, elbow, scree or loadings. Without one, it is the one that suits the model.
std::string model_plot(const Model& model, std::optional<std::string_view> kind, const PlotOptions& options,
                       const Poll& poll);

}  // namespace pgu::plot
