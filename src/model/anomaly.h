#pragma once

#include "model/model.h"

namespace pgu {

// What the body makes of the row, and more for what training never showed. A gap makes no row strange.
double anomaly_score(const Model& model, const Anomalies& anomalies, const double* raw, const double* point,
                     Scratch& scratch);

}  // namespace pgu
