#pragma once

#include "model/model.h"

namespace pgu {

// What the body makes of the row, and more for what training never showed. A gap makes no row strange.
double anomaly_score(const Model& model, const Anomalies& anomalies, const double* raw, const double* point,
                     Scratch& scratch);

struct AnomalyCause {
  size_t first_slot;
  std::vector<double> expected;  // the column's slots, as the rest of the row predicts them
  double contribution;           // how far the score falls with those in their place
};

// One for each column, or for each element of a point, strongest first. `raw` has been prepared.
std::vector<AnomalyCause> explain_anomaly(const Model& model, const Anomalies& anomalies, const double* raw,
                                          const Poll& poll);

}  // namespace pgu
