#pragma once

#include "model/capabilities.h"
#include "model/score_ranks.h"
#include "rows/dataset.h"

namespace pgu {

// The distribution of the anomaly scores of a sample of the rows.
ScoreRanks rank_scores(const Dataset& data, const Anomalies& anomalies, const std::vector<bool>& normal,
                       double work_per_row);

}  // namespace pgu
