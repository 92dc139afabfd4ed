#pragma once

#include "model/body.h"
#include "neighbors/neighbor_search.h"

namespace pgu {

// A point takes the label of its nearest landmark, and is noise if that is beyond the cluster's reach.
// The loss is the squared distance to that landmark, or 0 for noise.
class LandmarkClusters final : public Clustering {
 public:
  static constexpr std::string_view kTag = "LMCL";

  struct Parameters {
    Matrix landmarks;
    Array<uint32_t> labels;  // of the landmarks; k for noise
    Matrix centers;
    Array<double> reaches;  // a squared distance for each cluster
  };

  LandmarkClusters(Parameters parameters, const Poll& poll);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return centers_.rows(); }
  size_t bytes() const override {
    return search_.points().bytes() + labels_.size() * sizeof(uint32_t) + centers_.bytes();
  }
  const Matrix& centers() const override { return centers_; }
  // For the fit, which measures centers with assign(). They have no part in it.
  void set_center(size_t label, const double* center) { centers_.set_row(label, center); }

  void assign(const double* points, size_t count, uint32_t* labels, double* losses,
              Scratch& scratch) const override;
  double work_per_row() const override { return search_.work_per_query(); }

 private:
  NeighborSearch search_;
  Array<uint32_t> labels_;
  Matrix centers_;
  Array<double> reaches_;
  double longest_reach_ = 0;
};

}  // namespace pgu
