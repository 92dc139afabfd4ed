#pragma once

#include "fit/gmm/em.h"
#include "fit/kmeans/choose_k.h"
#include "fit/kmeans/search.h"

namespace pgu {

// A sample with each coordinate multiplied by a scale, for k-means to start a mixture from. The scales come
// from the data's own spread, so that the mixture does not depend on units. A scale of 0 hides a coordinate.
class ScaledSample {
 public:
  ScaledSample(Context& context, const PointSet& sample, std::vector<double> scales);

  const PointSet& points() const { return scaled_; }
  const std::vector<double>& scales() const { return scales_; }
  Shortening shortening() const;
  Matrix scale(const Matrix& centers) const;
  Em::Run start(const Em& em, const Matrix& scaled_centers, double error) const;
  // Scales by the spread within these clusters, or nothing if that would change little.
  std::optional<std::vector<double>> scales_within(const Em& em, const Matrix& scaled_centers) const;

 private:
  const PointSet& sample_;
  std::vector<double> scales_;
  PointSet scaled_;
};

// Standard deviations of 1, or for a spherical mixture one scale for all.
std::vector<double> overall_scales(const Encoding& encoding, const PointSet& sample, Covariance covariance,
                                   bool with_categories);
// Those scales shrink the very columns along which clusters lie apart. This stretches them again, by their
// lumpiness. Nothing if that would change little.
std::optional<std::vector<double>> lump_scales(Context& context, const Em& em, const PointSet& sample,
                                               std::vector<double> scales, size_t k);

}  // namespace pgu
