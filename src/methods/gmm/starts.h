#pragma once

#include "methods/gmm/em.h"
#include "methods/kmeans/choose_k.h"
#include "methods/kmeans/search.h"

namespace pgu {

// A sample with each coordinate multiplied by a scale, for k-means to start a mixture from. The scales come
// from the data's own spread, so that the mixture does not depend on units. A scale of 0 hides a coordinate.
class ScaledSample {
 public:
  ScaledSample(const PointSet& sample, Array<double> scales);

  const PointSet& points() const { return scaled_; }

  Matrix scale(const Matrix& centers) const;
  Em::Run start(const Em& em, const Matrix& scaled_centers, double error) const;
  // Scales by the spread within these clusters, or nothing if that would change little.
  std::optional<Array<double>> scales_within(const Em& em, const Matrix& scaled_centers) const;

 private:
  const PointSet& sample_;
  Array<double> scales_;
  PointSet scaled_;
};

// It may be applied in place.
Projection scaling_by(const Array<double>& scales);

// Standard deviations of 1, or for a spherical mixture one scale for all.
Array<double> overall_scales(const Encoding& encoding, const PointSet& sample, Covariance covariance,
                             bool with_categories);
// Those scales shrink the very columns along which clusters lie apart. This stretches them again, by their
// multimodality. Nothing if that would change little.
std::optional<Array<double>> multimodal_scales(Context& context, const Em& em, const PointSet& sample,
                                               Array<double> scales, size_t k);

}  // namespace pgu
