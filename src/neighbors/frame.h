#pragma once

#include "kernels/panels.h"
#include "rows/dataset.h"

namespace pgu {

// Points in single precision: offsets from a typical point, in units of a typical distance. Wide ones can
// also be projected on their leading directions, which never makes a distance longer.
class Frame {
 public:
  // Coordinates are cut off here, so that their squares can be summed. A longer offset may have been cut.
  static constexpr float kFarthest = 1e12F;

  Frame(const Dataset& data, size_t most_depth, uint64_t seed);
  // Reads what write() stores, for points of this width.
  Frame(ByteReader& in, size_t width, size_t most_depth);
  void write(ByteWriter& out) const;

  size_t width() const { return origin_.size(); }
  // Of a projection. It is even.
  size_t depth() const { return depth_; }
  bool projects() const { return depth_ < width(); }
  // Distances here are this many times those between points.
  double scale() const { return scale_; }
  // About how much of the squared offsets projection drops, from 0 to 1.
  double dropped_share() const { return dropped_share_; }
  // A projection is off by less than this share of the offset's length.
  float projection_error() const;

  // Writes the offset and returns its squared length.
  float narrow(const double* point, float* offset) const;

  struct Projected {
    MatrixOf<float> points;        // a row is padded with zeros
    Array<float> squared_lengths;  // before projection
  };
  Projected project(const double* points, size_t count) const;
  // The squared length of what projection dropped from one of them.
  float dropped(const Projected& projected, size_t row) const;
  Pass projection_pass() const;

 private:
  void find_origin_and_scale(Context& context, const Matrix& pilot);

  Array<double> origin_;
  size_t depth_;
  double scale_ = 1;
  double dropped_share_ = 0;
  Panels<float> basis_;
};

}  // namespace pgu
