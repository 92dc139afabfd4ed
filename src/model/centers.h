#pragma once

#include "model/capabilities.h"
#include "neighbors/center_search.h"

namespace pgu {

// Each point belongs to its nearest center. The loss is the squared distance.
class Centers final : public Clustering, public Anomalies {
 public:
  static constexpr std::string_view kTag = "CENT";

  Centers(Context& context, Matrix centers) : nearest_(context, std::move(centers)) {}
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return centers().rows(); }
  size_t bytes() const override { return centers().bytes(); }
  const Matrix& centers() const override { return nearest_.centers(); }
  double work_per_row() const override { return nearest_.work_per_row(); }

  void assign(const double* points, size_t count, uint32_t* labels, double* losses,
              Scratch& scratch) const override {
    nearest_.find_all(points, count, labels, losses, scratch.nearest);
  }
  uint32_t assign_one(const double* point, Scratch& scratch) const override {
    return nearest_.find(point, scratch.nearest);
  }

  void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                      const std::vector<bool>& normal, double* scores, Scratch& scratch) const override;

 private:
  CenterSearch nearest_;
};

}  // namespace pgu
