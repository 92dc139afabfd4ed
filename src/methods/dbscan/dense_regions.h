#pragma once

#include "fit/landmark_models.h"
#include "methods/dbscan/core_rows.h"

namespace pgu {

// DBSCAN's clusters, from some of the rows. It starts with the sample, and adds the rows that are open: those
// that could start, join or extend a cluster. Once none is, every row has the label that all rows would give
// it.
class DenseRegions {
 public:
  explicit DenseRegions(const CoreRows& cores);

  // False if rows are still open at `limit` points.
  bool settle(size_t limit);
  // Many of the sample's core points have few others in reach.
  bool sample_is_thin() const { return sample_is_thin_; }

  const Matrix& points() const { return search().points(); }
  // Only core points have a label.
  const LandmarkLabels& clusters() const { return clusters_; }

 private:
  const NeighborSearch& search() const { return grown_ ? *grown_ : cores_.sample().search(); }
  void join_core_points();
  Matrix noise_points() const;
  PointSet open_rows(size_t most, bool take_any) const;
  void add(PointSet rows);

  const CoreRows& cores_;
  const Dataset& data_;
  std::optional<NeighborSearch> grown_;
  Array<double> counts_;
  LandmarkLabels clusters_;
  bool sample_is_thin_ = false;
};

}  // namespace pgu
