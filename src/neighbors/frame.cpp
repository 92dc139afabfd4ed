#include "neighbors/frame.h"

#include "kernels/codes.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "linalg/leading_directions.h"
#include "neighbors/bands.h"
#include "neighbors/tuning.h"

namespace pgu {

using namespace neighbor_tuning;

Frame::Frame(const Dataset& data, size_t most_depth, uint64_t seed)
    : origin_(data.width()), depth_(std::min(round_up(width(), 2), most_depth)) {
  Context& context = data.context();
  context.set_phase("finding a subspace");
  // The canonical order is random, so the first rows are a sample.
  const size_t pilot_rows = std::clamp(kPilotValues / width(), 2 * depth_, kMostPilotRows);
  Matrix pilot = gather_points(data, first_rows(std::min(pilot_rows, data.size())));
  find_origin_and_scale(context, pilot);
  if (!projects()) return;

  Array<float> offset(width());
  double total = 0;
  for (size_t i = 0; i < pilot.rows(); ++i) {
    const double length = std::sqrt(narrow(pilot[i], offset.data()));
    const double factor = kLongestPilotRow / std::max(length, kLongestPilotRow);
    for (size_t j = 0; j < width(); ++j) pilot[i][j] = offset[j] * factor;
    total += std::pow(length * factor, 2);
  }
  const LeadingDirections directions = leading_directions(context, pilot, depth_, kPowerSteps, seed);
  basis_ = Panels<float>::of_rows(directions.basis.data(), depth_, width());
  if (total > 0) dropped_share_ = std::max(1 - directions.captured / total, 0.0);
}

// Medians, so that a wild row cannot take the precision from the others.
void Frame::find_origin_and_scale(Context& context, const Matrix& pilot) {
  constexpr size_t kEnoughRows = 255;
  origin_ = column_medians(pilot, std::min(pilot.rows(), kEnoughRows), kEnoughRows);
  context.poll();
  Array<double> values;
  for (size_t i = 0; i < pilot.rows(); ++i) {
    const double squared = kernels::squared_distance(pilot[i], origin_.data(), width());
    if (squared > 1e-280) values.push_back(squared);
  }
  if (!values.empty()) scale_ = 1 / std::sqrt(median_of(std::move(values)));
}

float Frame::projection_error() const {
  if (!projects()) return 0x1p-22F;
  return static_cast<float>(width() + 8) * 0x1p-23F * std::sqrt(static_cast<float>(depth_));
}

float Frame::narrow(const double* point, float* offset) const {
  kernels::narrow_offsets(point, 1, width(), origin_.data(), scale_, offset);
  const float squared = kernels::squared_length(offset, width());
  if (squared < kFarthest * kFarthest) return squared;
  for (size_t j = 0; j < width(); ++j) offset[j] = std::clamp(offset[j], -kFarthest, kFarthest);
  return kernels::squared_length(offset, width());
}

Frame::Projected Frame::project(const double* points, size_t count) const {
  Projected result{{count, PanelsView<float>::padded(depth_)}, Array<float>(count)};
  MatrixOf<float> offsets(projects() ? count : 0, width());
  for (size_t i = 0; i < count; ++i)
    result.squared_lengths[i] = narrow(points + i * width(), projects() ? offsets[i] : result.points[i]);
  if (projects()) {
    kernels::dot_products(offsets.data(), count, width(), basis_.view(), result.points.data(),
                          result.points.columns());
  }
  return result;
}

float Frame::dropped(const Projected& projected, size_t row) const {
  if (!projects()) return 0;
  return std::max(projected.squared_lengths[row] - kernels::squared_length(projected.points[row], depth_),
                  0.F);
}

Pass Frame::projection_pass() const {
  constexpr size_t kTileRows = 32;
  return {.work_per_row = static_cast<double>(width() * (projects() ? depth_ : 1)),
          .partial_bytes = kTileRows * (width() + depth_) * sizeof(float),
          .tile_rows = kTileRows};
}

}  // namespace pgu
