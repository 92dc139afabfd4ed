#pragma once

#include "model/model.h"

namespace pgu {

struct Reason {
  size_t feature;
  double value;         // in the feature's own unit
  double center;        // likewise
  double contribution;  // the runner-up's cost for this feature, less the cluster's own
};

// Why the row is in its cluster and not in the runner-up, strongest first. Empty for noise. Values of a
// category that the row does not have are left out unless they matter.
std::vector<Reason> explain(const Model& model, const Clustering& clustering, const double* raw,
                            const double* point, Scratch& scratch);

}  // namespace pgu
