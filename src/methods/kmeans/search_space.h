#pragma once

#include "kernels/panels.h"
#include "rows/dataset.h"

namespace pgu {

// A sample laid out for the distance kernels: centered, scaled near 1 and narrowed to T.
// Centers in this space are MatrixOf<T>, and weights average 1.
template <class T>
class SearchSpace {
 public:
  SearchSpace(Context& context, const PointSet& sample);

  Context& context() const { return context_; }
  const PointSet& sample() const { return sample_; }
  size_t size() const { return sample_.size(); }
  size_t width() const { return sample_.width(); }
  PanelsView<T> points() const { return points_.view(); }
  // Padded with zeros.
  const T* weights() const { return weights_.data(); }

  void copy_point(size_t row, T* out) const;
  MatrixOf<T> narrow(const Matrix& centers) const;
  Matrix widen(const MatrixOf<T>& centers) const;
  // A sum of weighted squared distances, in the sample's own units.
  double widen_error(double error) const { return error / scale_ / scale_ * mean_weight_; }
  // False if narrowing has blurred the points by more than a trace of this error.
  bool resolves(double error) const { return error >= blur_; }

 private:
  Context& context_;
  const PointSet& sample_;
  Array<double> origin_;
  double scale_ = 1;
  double mean_weight_ = 1;
  double blur_ = 0;
  Panels<T> points_;
  Array<T> weights_;
};

extern template class SearchSpace<float>;
extern template class SearchSpace<double>;

}  // namespace pgu
