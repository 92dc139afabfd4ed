#pragma once

#include "model/model.h"
#include "plot/plot_options.h"

namespace pgu::plot {

// cluster_profile's z, for the first clusters and the features that set them apart most.
std::string profile_plot(const Model& model, const PlotOptions& options, const Poll& poll);

}  // namespace pgu::plot
