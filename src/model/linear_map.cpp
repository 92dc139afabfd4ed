#include "model/linear_map.h"

#include <cmath>

#include "kernels/distance.h"
#include "kernels/product.h"
#include "linalg/dense.h"

namespace pgu {

LinearMap::LinearMap(Parameters parameters) : parameters_(std::move(parameters)) {
  const Matrix& forward = parameters_.unmixing.rows() > 0 ? parameters_.unmixing : parameters_.loadings;
  forward_ = Panels<double>::of_rows(forward.data(), k(), parameters_.mean.size());
}

const BodyKind kLinearMapKind(LinearMap::kTag, LinearMap::read);

std::unique_ptr<Body> LinearMap::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  require_intact(encoding.layout().metric() == Metric::kEuclidean, "a linear model has a metric");
  const size_t width = encoding.width();
  const size_t k = in.get_count(0, width);
  Parameters parameters;
  parameters.total_variance = in.get_nonnegative();
  parameters.mean = in.get_numbers(width);
  parameters.variances = in.get_numbers(k);
  parameters.scales = in.get_numbers(k);
  for (size_t c = 0; c < k; ++c) {
    require_intact(parameters.variances[c] >= 0 && parameters.total_variance > 0 && parameters.scales[c] > 0,
                   "a variance is out of range");
  }
  parameters.loadings = in.get_matrix(k, width);
  if (in.get_flag()) parameters.unmixing = in.get_matrix(k, width);
  poll();
  return std::make_unique<LinearMap>(std::move(parameters));
}

void LinearMap::write(ByteWriter& out) const {
  out.put_count(k());
  out.put(parameters_.total_variance);
  out.put_values(parameters_.mean);
  out.put_values(parameters_.variances);
  out.put_values(parameters_.scales);
  out.put_values(parameters_.loadings);
  out.put(parameters_.unmixing.rows() > 0);
  out.put_values(parameters_.unmixing);
}

void LinearMap::project(const double* point, double* out, Scratch& scratch) const {
  const size_t width = parameters_.mean.size();
  scratch.work.resize(width + PanelsView<double>::padded(k()));
  double* scores = scratch.work.data() + width;
  kernels::offset_dot_products(point, parameters_.mean.data(), forward_, scratch.work.data(), scores);
  for (size_t c = 0; c < k(); ++c) out[c] = scores[c] * parameters_.scales[c];
}

void LinearMap::reconstruct(const double* projected, double* point) const {
  const size_t width = parameters_.mean.size();
  std::fill_n(point, width, 0.0);
  for (size_t c = 0; c < k(); ++c)
    kernels::add_scaled(point, parameters_.loadings[c], projected[c] / parameters_.scales[c], width);
  kernels::add_scaled(point, parameters_.mean.data(), 1, width);
}

void LinearMap::whiten(const double* point, double* out, Scratch& scratch) const {
  // No direction counts as narrower than this share of the mean variance, or rounding would pass for an
  // anomaly.
  constexpr double kLeastVariance = 0.01;
  const size_t width = parameters_.mean.size();
  const double total = parameters_.total_variance > 0 ? parameters_.total_variance : 1;
  const double least = kLeastVariance * total / static_cast<double>(width);
  const double remaining = std::max(total - sum_of(parameters_.variances), 0.0) /
                           static_cast<double>(std::max<size_t>(width - k(), 1));
  double* components = out + width;
  project(point, components, scratch);
  reconstruct(components, out);
  const double factor = 1 / std::sqrt(remaining + least);
  for (size_t j = 0; j < width; ++j) out[j] = (point[j] - out[j]) * factor;
  // Factors and sources have variance 1.
  for (size_t c = 0; c < k(); ++c)
    components[c] /=
        parameters_.scales[c] * (are_principal() ? std::sqrt(parameters_.variances[c] + least) : 1);
}

void LinearMap::anomaly_scores(const Encoding& /*encoding*/, const double* points, size_t count,
                               const std::vector<bool>& /*normal*/, double* scores, Scratch& scratch) const {
  const size_t width = parameters_.mean.size();
  scratch.values.resize(width + k());
  double* white = scratch.values.data();
  for (size_t i = 0; i < count; ++i) {
    whiten(points + i * width, white, scratch);
    scores[i] = std::sqrt(kernels::dot(white, white, width + k()));
  }
}

// Least squares: whitening is linear in the missing values.
void LinearMap::fill_gaps(double* point, const Poll& poll) const {
  const Array<double>& mean = parameters_.mean;
  const size_t length = mean.size() + k();
  Array<size_t> gaps;
  for (size_t j = 0; j < mean.size(); ++j) {
    if (!std::isnan(point[j])) continue;
    point[j] = mean[j];
    if (gaps.size() < GapModel::kMostInputs) gaps.push_back(j);
  }
  Scratch scratch;
  Array<double> white(length);
  whiten(point, white.data(), scratch);
  const double step = std::sqrt(parameters_.total_variance);
  Matrix slopes(gaps.size(), length);
  Array<double> factor;
  Array<double> pulls;
  for (size_t i = 0; i < gaps.size(); ++i) {
    poll();
    Array<double> moved = mean;
    moved[gaps[i]] += step;
    whiten(moved.data(), slopes[i], scratch);
    pulls.push_back(kernels::dot(slopes[i], white.data(), length));
    for (size_t j = 0; j <= i; ++j) factor.push_back(kernels::dot(slopes[i], slopes[j], length));
  }
  if (!invert_cholesky_factor(factor.data(), gaps.size())) return;
  for (size_t i = 0; i < gaps.size(); ++i) {
    const double* row = &factor[i * (i + 1) / 2];
    const double pull = step * kernels::dot(row, pulls.data(), i + 1);
    for (size_t j = 0; j <= i; ++j) point[gaps[j]] -= pull * row[j];
  }
}

}  // namespace pgu
