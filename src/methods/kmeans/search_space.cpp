#include "methods/kmeans/search_space.h"

#include <cmath>

namespace pgu {

template <class T>
SearchSpace<T>::SearchSpace(Context& context, const PointSet& sample)
    : context_(context),
      sample_(sample),
      origin_(column_medians(sample.points, std::min<size_t>(size(), 7), 7)),
      mean_weight_(sum_of(sample.weights) / static_cast<double>(size())),
      points_(size(), width()),
      weights_(PanelsView<T>::padded(size())) {
  Array<double> extents(width());
  for (size_t i = 0; i < size(); ++i) {
    const double* point = sample.points[i];
    for (size_t j = 0; j < width(); ++j) extents[j] = std::max(extents[j], std::abs(point[j] - origin_[j]));
  }
  // Far above 1, so that the squares of small distances do not underflow.
  constexpr int kTargetExponent = 20;
  const double extent = *std::ranges::max_element(extents);
  if (extent > 1e-290) scale_ = std::ldexp(1.0, kTargetExponent - std::ilogb(extent));

  constexpr size_t kTaskRows = 4096;
  Array<double> norms(divide_up(size(), kTaskRows));
  context.parallel_for(
      norms.size(), 10.0 * static_cast<double>(sample.points.size()), [&](size_t task, size_t) {
        double weighted_norms = 0;
        for (size_t i = task * kTaskRows; i < std::min((task + 1) * kTaskRows, size()); ++i) {
          const double* point = sample.points[i];
          T* out = points_.point(i);
          double norm = 0;
          for (size_t j = 0; j < width(); ++j) {
            const double value = (point[j] - origin_[j]) * scale_;
            out[j * Panels<T>::kWidth] = static_cast<T>(value);
            norm += value * value;
          }
          // No row is weightless: a cluster with rows must have a mean.
          weights_[i] = static_cast<T>(std::max(sample.weights[i] / mean_weight_, 1e-30));
          weighted_norms += norm * weights_[i];
        }
        norms[task] = weighted_norms;
      });
  constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
  blur_ = 1e4 * kEpsilon * kEpsilon * sum_of(norms);
}

template <class T>
void SearchSpace<T>::copy_point(size_t row, T* out) const {
  const T* point = points().point(row);
  for (size_t j = 0; j < width(); ++j) out[j] = point[j * Panels<T>::kWidth];
}

template <class T>
MatrixOf<T> SearchSpace<T>::narrow(const Matrix& centers) const {
  constexpr double kFar = 1e15;
  MatrixOf<T> result(centers.rows(), width());
  for (size_t c = 0; c < centers.rows(); ++c) {
    for (size_t j = 0; j < width(); ++j)
      result[c][j] = static_cast<T>(std::clamp((centers[c][j] - origin_[j]) * scale_, -kFar, kFar));
  }
  return result;
}

template <class T>
Matrix SearchSpace<T>::widen(const MatrixOf<T>& centers) const {
  Matrix result(centers.rows(), width());
  for (size_t c = 0; c < centers.rows(); ++c) {
    for (size_t j = 0; j < width(); ++j) result[c][j] = centers[c][j] / scale_ + origin_[j];
  }
  return result;
}

template class SearchSpace<float>;
template class SearchSpace<double>;

}  // namespace pgu
