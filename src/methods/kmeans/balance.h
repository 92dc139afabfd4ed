#pragma once

#include "methods/kmeans/priced_centers.h"
#include "methods/kmeans/transport.h"

namespace pgu {

// k-means whose clusters keep to bounds on their weight, from these centers. k of them must be able to hold
// the rows.
std::unique_ptr<PricedCenters> bound_sizes(const Dataset& data, Matrix centers, SizeBounds bounds);

// The same on some of the rows, with bounds in proportion.
std::unique_ptr<PricedCenters> bound_sizes(const Dataset& data, const PointSet& sample, Matrix centers,
                                           SizeBounds bounds);

}  // namespace pgu
