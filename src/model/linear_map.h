#pragma once

#include "model/capabilities.h"

namespace pgu {

class LinearMap final : public DimensionReduction, public Components, public Anomalies {
 public:
  static constexpr std::string_view kTag = "LINE";

  explicit LinearMap(Parameters parameters);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return parameters_.loadings.rows(); }
  size_t bytes() const override { return parameters_.loadings.bytes() + parameters_.unmixing.bytes(); }
  const Parameters& parameters() const override { return parameters_; }

  void project(const double* point, double* out, Scratch& scratch) const override;
  void reconstruct(const double* projected, double* point) const override;
  void fill_gaps(double* point, const Poll& poll) const override;
  // The distance from the mean, along each component and off them all, in the deviations of training rows.
  void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                      const std::vector<bool>& normal, double* scores, Scratch& scratch) const override;

 private:
  // Writes the offset from the mean off the components and along each, in deviations: width + k() values.
  void whiten(const double* point, double* out, Scratch& scratch) const;

  Parameters parameters_;
  Panels<double> forward_;
};

}  // namespace pgu
