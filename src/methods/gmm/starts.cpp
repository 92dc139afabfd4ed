#include "methods/gmm/starts.h"

#include "methods/gmm/column_shape.h"
#include "methods/gmm/tuning.h"

#include <cmath>

namespace pgu {
namespace {

void scale_rows(const Array<double>& scales, const double* points, size_t count, double* out) {
  for (size_t i = 0; i < count; ++i) {
    for (const double scale : scales) *out++ = *points++ * scale;
  }
}

}  // namespace

ScaledSample::ScaledSample(const PointSet& sample, Array<double> scales)
    : sample_(sample), scales_(std::move(scales)) {
  scaled_.points = scale(sample.points);
  scaled_.weights = sample.weights;
  scaled_.complete = sample.complete;
}

Projection scaling_by(const Array<double>& scales) {
  return {scales.size(), 0, [scales](const double* points, size_t count, double* out) {
            scale_rows(scales, points, count, out);
          }};
}

Matrix ScaledSample::scale(const Matrix& centers) const {
  Matrix scaled(centers.rows(), centers.columns());
  scale_rows(scales_, centers.data(), centers.rows(), scaled.data());
  return scaled;
}

Em::Run ScaledSample::start(const Em& em, const Matrix& scaled_centers, double error) const {
  Matrix centers = scaled_centers;
  const Array<double> means = column_moments(sample_).means;
  for (size_t c = 0; c < centers.rows(); ++c) {
    for (size_t j = 0; j < centers.columns(); ++j)
      centers[c][j] = scales_[j] > 0 ? centers[c][j] / scales_[j] : means[j];
  }
  return em.start(sample_, centers, scales_, error / sum_of(sample_.weights));
}

std::optional<Array<double>> ScaledSample::scales_within(const Em& em, const Matrix& scaled_centers) const {
  const size_t rows = std::min<size_t>(scaled_.size(), 8192);
  NearestCenter::Scratch scratch;
  const NearestCenter nearest(scaled_centers);
  Array<double> spreads(scales_.size());
  for (size_t i = 0; i < rows; ++i) {
    const double* center = scaled_centers[nearest.find(scaled_.points[i], scratch)];
    for (const size_t j : em.gaussians())
      spreads[j] += scaled_.weights[i] * std::pow(scaled_.points[i][j] - center[j], 2);
  }
  const double widest = *std::ranges::max_element(spreads);
  Array<double> scales = scales_;
  double most_stretch = 1;
  for (const size_t j : em.gaussians()) {
    const double stretch = spreads[j] > 0 ? std::min(std::sqrt(widest / spreads[j]), kMostStretch) : 1;
    scales[j] *= stretch;
    most_stretch = std::max(most_stretch, stretch);
  }
  if (most_stretch < kLeastStretch) return std::nullopt;
  return scales;
}

Array<double> overall_scales(const Encoding& encoding, const PointSet& sample, Covariance covariance,
                             bool with_categories) {
  Array<double> scales = column_moments(sample).variances;
  double widest = 0;
  for (size_t j = 0; j < scales.size(); ++j)
    widest = std::max(widest, encoding.features()[j].is_category ? 0 : scales[j]);
  for (size_t j = 0; j < scales.size(); ++j) {
    if (encoding.features()[j].is_category) {
      scales[j] = with_categories ? 1 : 0;
    } else {
      const double variance = covariance == Covariance::kSpherical ? widest : scales[j];
      scales[j] = variance > 0 ? 1 / std::sqrt(variance) : 0;
    }
  }
  return scales;
}

std::optional<Array<double>> multimodal_scales(Context& context, const Em& em, const PointSet& sample,
                                               Array<double> scales, size_t k) {
  const Array<double> rounding = rounding_variances(sample);
  double least = kMostStretch;
  double most = 1;
  for (const size_t j : em.gaussians()) {
    context.poll();
    // A greedy cut may go through a cluster, so there are some to spare.
    const double stretch =
        std::min(multimodality(sample, j, rounding[j], std::min(2 * k, kMostSegments)), kMostStretch);
    scales[j] *= stretch;
    least = std::min(least, stretch);
    most = std::max(most, stretch);
  }
  if (most < kLeastStretch * least) return std::nullopt;
  return scales;
}

}  // namespace pgu
