#pragma once

#include "model/model.h"
#include "plot/plot_options.h"

// Plots with the number of clusters or components along the bottom.
namespace pgu::plot {

// cluster_k_scores.
std::string elbow_plot(const Model& model, const PlotOptions& options);
// pca_components' variance ratios.
std::string scree_plot(const Model& model, const PlotOptions& options);

}  // namespace pgu::plot
