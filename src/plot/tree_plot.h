#pragma once

#include "model/model.h"
#include "plot/plot_options.h"

namespace pgu::plot {

// cluster_tree: a band for each level, in which each cluster is as wide as its rows and lies under its
// parent.
std::string tree_plot(const Model& model, const PlotOptions& options, const Poll& poll);

}  // namespace pgu::plot
