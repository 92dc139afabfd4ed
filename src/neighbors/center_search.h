#pragma once

#include "base/context.h"
#include "kernels/nearest_center.h"

namespace pgu {

// Gives NearestCenter's answer, sooner if the centers are many and wide. A point's coordinates along the
// centers' leading directions, and the length of the rest, bound its distances from below and so rule most
// centers out.
class CenterSearch {
 public:
  CenterSearch(Context& context, Matrix centers);

  const Matrix& centers() const { return plain_.centers(); }
  bool projects() const { return depth_ > 0; }
  double work_per_row() const {
    return static_cast<double>(projects() ? 2 * depth_ * (centers().rows() + origin_.size())
                                          : centers().size());
  }

  uint32_t find(const double* row, NearestCenter::Scratch& scratch) const {
    if (!projects()) return plain_.find(row, scratch);
    uint32_t label = 0;
    find_all(row, 1, &label, nullptr, scratch);
    return label;
  }
  void find_all(const double* rows, size_t count, uint32_t* labels, double* distances,
                NearestCenter::Scratch& scratch) const;

 private:
  static constexpr uint32_t kUndecided = UINT32_MAX;

  void find_directions(Context& context);
  size_t stride() const { return PanelsView<float>::padded(depth_ + 2); }
  // Writes a row of stride() for each point: its coordinates, at least the length of the rest, and a little
  // under its squared length. `offsets` has room for the points.
  void project(const double* rows, size_t count, float* offsets, float* out) const;
  uint32_t decide(const double* row, float norm, const float* bounds, double& least) const;

  NearestCenter plain_;
  size_t depth_ = 0;
  Array<double> origin_;
  double scale_ = 1;
  float tolerance_ = 0;
  Panels<float> directions_;
  Panels<float> table_;  // times a point's row, this is the bound less the point's squared length
};

}  // namespace pgu
