#pragma once

#include "neighbors/landmarks.h"

namespace pgu {

// Tells which points have enough rows within a radius: by the sample where that is sure, or else by counting
// all rows.
class CoreRows {
 public:
  CoreRows(const Landmarks& sample, double squared_radius, double min_samples);

  const Landmarks& sample() const { return sample_; }
  double squared_radius() const { return squared_radius_; }

  // The rows around each point; exact as far as is_core needs it.
  Array<double> count_around(const Matrix& points) const;
  bool is_core(double count) const { return count >= needed_; }

 private:
  void recount(const Matrix& points, Array<double>& counts) const;
  void credit_rows(const Matrix& points, Array<uint32_t> doubtful, size_t first, size_t last,
                   Array<double>& counts) const;

  const Landmarks& sample_;
  double squared_radius_;
  double needed_;
  double certain_;  // an estimate from the sample that needs no recount
};

}  // namespace pgu
