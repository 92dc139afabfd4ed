#pragma once

#include "model/body.h"

namespace pgu {

// point = mean + sum of scores times loadings, plus a remainder.
class LinearMap final : public Projection {
 public:
  static constexpr std::string_view kTag = "LINE";

  struct Parameters {
    std::vector<double> mean;
    Matrix loadings;                // k by width
    Matrix unmixing;                // k by width, from offsets to scores; no rows if that is the loadings
    std::vector<double> scales;     // each score is reported times this
    std::vector<double> variances;  // of the points along each component
    double total_variance = 0;
  };

  explicit LinearMap(Parameters parameters);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return parameters_.loadings.rows(); }
  size_t bytes() const override { return parameters_.loadings.bytes() + parameters_.unmixing.bytes(); }
  const Parameters& parameters() const { return parameters_; }

  void project(const double* point, double* out, Scratch& scratch) const override;
  void reconstruct(const double* projected, double* point) const;
  // The distance from the point to its reconstruction.
  double reconstruction_error(const double* point, Scratch& scratch) const;

 private:
  Parameters parameters_;
  Panels<double> forward_;
};

}  // namespace pgu
