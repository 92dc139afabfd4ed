#include "model/body.h"

#include <numeric>

namespace pgu {

uint32_t Clustering::assign_one(const double* point, Scratch& scratch) const {
  uint32_t label = 0;
  assign(point, 1, &label, nullptr, scratch);
  return label;
}

double Clustering::coordinate_costs(const double* point, uint32_t label, double* costs) const {
  const double* center = centers()[label];
  const size_t width = centers().columns();
  for (size_t j = 0; j < width; ++j) costs[j] = (point[j] - center[j]) * (point[j] - center[j]);
  return std::accumulate(costs, costs + width, 0.0);
}

}  // namespace pgu
