#pragma once

#include "methods/anomaly/ellipsoid.h"
#include "model/capabilities.h"

namespace pgu::anomaly {

// Scores a point by its mean city-block distance to the nearest row of each of many small panels (Sugiyama
// and Borgwardt, 2013), and by how far out it lies in the ellipsoid of the innermost rows.
class Detector final : public Body, public Anomalies, public Exemplars {
 public:
  static constexpr std::string_view kTag = "PANL";

  // `seats` has a row for each seat and a column for each panel, and names exemplars.
  Detector(Matrix exemplars, MatrixOf<uint8_t> seats, Ellipsoid ellipsoid);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return exemplars_.rows(); }
  size_t bytes() const override { return exemplars_.bytes() + seats_.bytes() + ellipsoid_.bytes(); }
  const Matrix& exemplars() const override { return exemplars_; }

  // A training row that `leaves_out` itself is scored as a fresh row would be.
  double score(const double* point, bool leaves_out, Scratch& scratch) const;
  void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                      const std::vector<bool>& normal, double* scores, Scratch& scratch) const override;

 private:
  Matrix exemplars_;
  MatrixOf<uint8_t> seats_;
  Ellipsoid ellipsoid_;
  Matrix columns_;  // the exemplars, transposed
};

}  // namespace pgu::anomaly
