#include "fit/rank_scores.h"

#include "rows/sampling.h"

namespace pgu {

ScoreRanks rank_scores(const Dataset& data, const Anomalies& anomalies, const std::vector<bool>& normal,
                       double work_per_row) {
  const size_t rows = work_per_row > 4096 ? 8192 : 16384;
  std::vector<Scratch> scratches(data.context().threads());
  const PointSet scores =
      draw_sample(data, rows, {1, work_per_row, [&](const double* points, size_t count, double* out) {
                                 anomalies.anomaly_scores(data.encoding(), points, count, normal, out,
                                                          scratches[Workers::current_thread()]);
                               }});
  Array<std::pair<double, double>> pairs(scores.size());
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {scores.points[i][0], scores.weights[i]};
  return ScoreRanks(std::move(pairs));
}

}  // namespace pgu
