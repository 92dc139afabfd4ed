#include "methods/gmm/floors.h"

#include <numbers>

#include "base/error.h"

namespace pgu {

VarianceFloors::VarianceFloors(const PointSet& sample, const Array<size_t>& gaussians) {
  const ColumnMoments moments = column_moments(sample);
  const Array<double> rounding = rounding_variances(sample);
  for (const size_t j : gaussians) {
    const double size = std::abs(moments.means[j]);
    const double variance = moments.variances[j];
    if (is_constant(sample, j)) {
      const double least = std::pow(1e-6 * (size > kMinMagnitude ? size : 1), 2);
      columns_.push_back({j, least, least});
      continue;
    }
    if (variance < kMinMagnitude * kMinMagnitude * 1e-40) {
      throw Error(Fault::kOutOfRange,
                  formatted("expected feature {} to vary by at least 1e-120, got less", j + 1),
                  "Multiply the feature by a constant, or leave it out.");
    }
    // No component is narrower than the steps between a column's values, or than rounding.
    const auto least = [&](double of_steps) {
      return std::max({std::min(of_steps, variance), variance * 1e-28, std::pow(size * 1e-16, 2)});
    };
    columns_.push_back({j, least(rounding[j]), least(4 * rounding[j]), heaviest_tie(sample, j)});
  }
}

Array<double> VarianceFloors::at(const double* center) const {
  Array<double> floors;
  floors.reserve(columns_.size());
  for (const Column& column : columns_) {
    floors.push_back(choosing_ ? column.least_when_choosing : column.least);
    if (center == nullptr || !column.tie) continue;
    // On the tie, the component's peak is as high as the tie spread evenly over its room.
    const double room =
        std::max(column.tie->room - std::abs(center[column.coordinate] - column.tie->value), 0.0);
    floors.back() = std::max(floors.back(), room * room / (2 * std::numbers::pi));
  }
  return floors;
}

}  // namespace pgu
