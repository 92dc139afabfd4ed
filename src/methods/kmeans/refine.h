#pragma once

#include "fit/cluster_totals.h"
#include "model/centers.h"

namespace pgu {

// Moves means of points to where the metric's centers lie.
Matrix projected_centers(const Encoding& encoding, Matrix centers);

// Lloyd's steps on all rows, in double precision, with the scorer that the model will use.
class Refinement {
 public:
  // Clusters that are empty, or missing up to `k`, restart where the error is highest.
  Refinement(const Dataset& data, size_t k, Matrix centers);

  // Assigns the rows to the present centers. Returns the error of those with more than `stray_error` each.
  double measure(double stray_error = std::numeric_limits<double>::infinity());
  // After measure(): steps until one would gain at most `tolerance` times the error. False if `steps` ran out
  // first.
  bool run(double tolerance, size_t steps);

  // In place of run(): one step, without the pass that would follow it. The model then has the totals from
  // before the step, where they are of use to it. False, with nothing done, if a cluster is empty.
  bool step_unchecked();

  size_t steps() const { return steps_; }
  // The sum of weighted squared distances between points.
  double error() const { return error_; }
  const Matrix& centers() const { return centers_->centers(); }
  std::span<const double> weights() const { return std::span(totals_.weights).first(centers_->k()); }
  Model into_model(Numbering numbering) &&;

 private:
  Matrix means(double& gain) const;
  void overshoot(Matrix& means) const;
  Array<size_t> empty_labels() const;
  void move_to(Matrix centers);

  Matrix refill(const Matrix& centers, const Array<size_t>& empty, bool may_restart);

  const Dataset& data_;
  size_t k_;
  std::unique_ptr<Centers> centers_;
  ClusterTotals totals_;
  double error_ = 0;
  size_t steps_ = 0;
  size_t passes_ = 0;
  bool totals_are_stale_ = false;
};

// The model of centers that are to stay where they are. Their loss is the squared distance.
Model center_model(const Dataset& data, std::unique_ptr<Clustering> centers, Numbering numbering);

}  // namespace pgu
