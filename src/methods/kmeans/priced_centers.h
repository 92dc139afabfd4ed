#pragma once

#include "model/centers.h"

namespace pgu {

// The centers with one more coordinate, the root of each price above the lowest. From a point with 0 there,
// the squared distance then includes the price.
Matrix lifted_by_price(const Matrix& centers, const Array<double>& prices);

// Each point belongs to the center with the least squared distance plus price (a power diagram), which keeps
// clusters to their sizes. The loss is the squared distance alone.
class PricedCenters final : public Clustering, public Anomalies {
 public:
  static constexpr std::string_view kTag = "PRIC";

  PricedCenters(Context& context, const Matrix& centers, Array<double> prices);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return plain_.k(); }
  size_t bytes() const override { return 2 * plain_.bytes(); }
  const Matrix& centers() const override { return plain_.centers(); }
  void assign(const double* points, size_t count, uint32_t* labels, double* losses,
              Scratch& scratch) const override;
  double coordinate_costs(const double* point, uint32_t label, double* costs) const override {
    return plain_.coordinate_costs(point, label, costs) + prices_[label];
  }
  void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                      const std::vector<bool>& normal, double* scores, Scratch& scratch) const override {
    plain_.anomaly_scores(encoding, points, count, normal, scores, scratch);
  }

 private:
  Centers plain_;
  Array<double> prices_;
  NearestCenter lifted_;
};

}  // namespace pgu
