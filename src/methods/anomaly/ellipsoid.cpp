#include "methods/anomaly/ellipsoid.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/product.h"
#include "linalg/dense.h"
#include "methods/anomaly/tuning.h"
#include "rows/sampling.h"

namespace pgu::anomaly {

Ellipsoid::Ellipsoid(Context& context, const PointSet& sample) {
  if (sample.width() > kWidestEllipsoid) return;
  PointSet core = sample;
  core.weights.resize(std::min(sample.size(), kCoreRows));
  core.points.resize_rows(core.size());
  const double total = sum_of(core.weights);
  const double variance = sum_of(column_moments(core).variances) / static_cast<double>(sample.width());
  if (!(variance > 1e-280)) return;
  Scratch scratch;
  Array<std::pair<double, size_t>> ranked(core.size());
  for (int round = 1;; ++round) {
    context.poll();
    fit(core, kLeastVariance * variance);
    if (round == kCoreRounds) return;
    for (size_t i = 0; i < ranked.size(); ++i) ranked[i] = {squared_distance(core.points[i], scratch), i};
    std::ranges::sort(ranked);
    double left = kCoreShare * total;
    for (const auto& [squared, i] : ranked)
      left -= core.weights[i] = std::clamp(left, 0.0, sample.weights[i]);
  }
}

void Ellipsoid::fit(const PointSet& rows, double least_variance) {
  const size_t width = rows.width();
  mean_ = column_moments(rows).means;
  const double total = sum_of(rows.weights);
  Array<double> scales = rows.weights;
  for (double& scale : scales) scale = std::sqrt(scale / total);
  Panels<double> columns;
  kernels::pack_columns(rows.points.data(), rows.size(), width, mean_.data(), scales.data(), columns);
  Matrix covariance(round_up(width, 8), round_up(width, 8));
  kernels::add_gram(columns.view(), 0, width, covariance.data());
  whitening_.clear();
  for (size_t i = 0; i < width; ++i) {
    covariance[i][i] += least_variance + 1e-9 * covariance[i][i];
    whitening_.append_range(std::span(covariance[i], i + 1));
  }
  if (!invert_cholesky_factor(whitening_.data(), width)) throw_unsolved("measure the spread of the rows");
  lay_out();
}

void Ellipsoid::lay_out() {
  Matrix square(mean_.size(), mean_.size());
  for (size_t i = 0; i < mean_.size(); ++i) std::copy_n(&whitening_[i * (i + 1) / 2], i + 1, square[i]);
  directions_ = Panels<double>::of_rows(square.data(), square.rows(), square.columns());
}

Ellipsoid::Ellipsoid(ByteReader& in, size_t width) {
  if (!in.get_flag()) return;
  require_intact(width <= kWidestEllipsoid, "an ellipsoid is too wide");
  mean_ = in.get_numbers(width);
  whitening_ = in.get_numbers(width * (width + 1) / 2);
  lay_out();
}

void Ellipsoid::write(ByteWriter& out) const {
  out.put(!mean_.empty());
  out.put_values(mean_);
  out.put_values(whitening_);
}

double Ellipsoid::squared_distance(const double* point, Scratch& scratch) const {
  const size_t width = mean_.size();
  if (width == 0) return 0;
  scratch.work.resize(width + PanelsView<double>::padded(width));
  double* offsets = scratch.work.data();
  for (size_t j = 0; j < width; ++j) offsets[j] = point[j] - mean_[j];
  kernels::dot_products(offsets, 1, width, directions_.view(), offsets + width, 0);
  // A point may be more deviations away than a double can square.
  return std::min(kernels::dot(offsets + width, offsets + width, width), DBL_MAX);
}

}  // namespace pgu::anomaly
