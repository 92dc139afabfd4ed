#pragma once

#include "model/model.h"
#include "plot/plot_options.h"

namespace pgu::plot {

// A table in color of the first components, and the features that weigh most in them.
std::string loadings_plot(const Model& model, const PlotOptions& options);

}  // namespace pgu::plot
