#pragma once

#include "model/model.h"

// Plots with the number of clusters or components along the bottom.
namespace pgu::plot {

// cluster_k_scores.
std::string elbow_plot(const Model& model);
// pca_components' variance ratios.
std::string scree_plot(const Model& model);

}  // namespace pgu::plot
