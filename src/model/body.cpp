#include "model/body.h"

#include <numeric>

namespace pgu {

uint32_t Clustering::assign_one(const double* point, Scratch& scratch) const {
  uint32_t label = 0;
  assign(point, 1, &label, nullptr, scratch);
  return label;
}

void Clustering::anomaly_scores(const Encoding& /*encoding*/, const double* /*points*/, size_t count,
                                const std::vector<bool>& /*normal*/, double* scores,
                                Scratch& /*scratch*/) const {
  std::fill_n(scores, count, kMissing);
}

double Clustering::coordinate_costs(const double* point, uint32_t label, double* costs) const {
  const double* center = centers()[label];
  const size_t width = centers().columns();
  for (size_t j = 0; j < width; ++j) costs[j] = (point[j] - center[j]) * (point[j] - center[j]);
  return std::accumulate(costs, costs + width, 0.0);
}

}  // namespace pgu
