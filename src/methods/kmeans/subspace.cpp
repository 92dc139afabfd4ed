#include "methods/kmeans/subspace.h"

#include <cmath>

#include "kernels/product.h"
#include "kernels/rows.h"
#include "linalg/leading_directions.h"
#include "methods/kmeans/tuning.h"

namespace pgu {

Subspace::Subspace(const Dataset& data, size_t width, const Importance& importance) {
  Context& context = data.context();
  context.set_phase("finding a subspace");
  const size_t full = data.width();
  PointSet pilot = draw_sample(
      data, std::clamp<size_t>(kPilotValues / full, 2 * width, std::max<size_t>(32 * width, 1024)), {},
      importance);
  ColumnMoments moments = column_moments(pilot);
  mean_ = std::move(moments.means);
  const double variance = sum_of(moments.variances);
  if (variance > 0) scale_ = 1 / std::sqrt(variance);
  const double weight = sum_of(pilot.weights);
  Matrix& rows = pilot.points;
  for (size_t i = 0; i < rows.rows(); ++i) {
    const double factor = std::sqrt(pilot.weights[i] / weight) * scale_;
    for (size_t j = 0; j < full; ++j) rows[i][j] = (rows[i][j] - mean_[j]) * factor;
  }

  LeadingDirections directions = leading_directions(context, rows, width, kPowerSteps, width);
  basis_ = std::move(directions.basis);
  remainder_ = variance * std::max(1 - directions.captured, 0.0);
  narrow_basis_ = Panels<float>::of_rows(basis_.data(), width, full);
}

Projection Subspace::projection() const {
  return {width(), static_cast<double>(basis_.size()),
          [this](const double* points, size_t count, double* out) {
            const size_t full = mean_.size();
            const size_t stride = PanelsView<float>::padded(width());
            const std::unique_ptr<float[]> narrow(new float[count * (full + stride)]);
            float* products = &narrow[count * full];
            kernels::narrow_offsets(points, count, full, mean_.data(), scale_, narrow.get());
            kernels::dot_products(narrow.get(), count, full, narrow_basis_.view(), products, stride);
            const double unscale = 1 / scale_;
            for (size_t i = 0; i < count; ++i) {
              for (size_t j = 0; j < width(); ++j) *out++ = products[i * stride + j] * unscale;
            }
          }};
}

Matrix Subspace::lift(const Matrix& projected) const {
  Matrix lifted(projected.rows(), mean_.size());
  for (size_t c = 0; c < projected.rows(); ++c) {
    lifted.set_row(c, mean_.data());
    for (size_t j = 0; j < width(); ++j)
      kernels::add_scaled(lifted[c], basis_[j], projected[c][j], mean_.size());
  }
  return lifted;
}

}  // namespace pgu
