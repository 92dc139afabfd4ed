// The stored form of a Frame.

#include "base/product_limits.h"
#include "base/stored_floats.h"
#include "neighbors/frame.h"

namespace pgu {

Frame::Frame(ByteReader& in, size_t width, size_t most_depth)
    : depth_(in.get_count(2, std::min(round_up(width, 2), most_depth))) {
  require_intact(depth_ % 2 == 0, "a count is out of range");
  scale_ = in.get_number();
  require_intact(scale_ > 0, "a scale is not positive");
  origin_ = in.get_numbers(width);
  // The directions have length 1, but for rounding.
  if (projects()) basis_ = Panels<float>::of_rows(get_floats(in, depth_, width, -2, 2).data(), depth_, width);
}

void Frame::write(ByteWriter& out) const {
  out.put_count(depth_);
  out.put(scale_);
  out.put_values(origin_);
  const PanelsView<float> basis = basis_.view();
  for (size_t direction = 0; direction < basis.points; ++direction) {
    for (size_t j = 0; j < width(); ++j) out.put(basis.point(direction)[j * PanelsView<float>::kWidth]);
  }
}

}  // namespace pgu
