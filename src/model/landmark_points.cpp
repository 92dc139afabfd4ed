#include "model/landmark_points.h"

#include "base/product_limits.h"

namespace pgu {

Matrix read_landmark_points(ByteReader& in, const Encoding& encoding, size_t least) {
  return read_bounded_rows(in, in.get_count(least, kMaxModelBytes / sizeof(double)), encoding.width());
}

void write_landmark_points(const Matrix& points, ByteWriter& out) {
  out.put_count(points.rows());
  out.put_values(points);
}

Matrix read_bounded_rows(ByteReader& in, size_t rows, size_t columns) {
  // A path through many landmarks may be far longer than any one coordinate.
  constexpr double kLargest = 1e20 * kMaxMagnitude;
  Matrix matrix = in.get_matrix(rows, columns);
  for (const double value : matrix) require_intact(std::abs(value) <= kLargest, "a point is out of range");
  return matrix;
}

}  // namespace pgu
