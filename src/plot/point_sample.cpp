#include "plot/point_sample.h"

#include <algorithm>
#include <bit>

#include "base/random.h"

namespace pgu::plot {
namespace {

void keep_lowest(std::vector<LabelledPoint>& points, size_t limit) {
  make_distinct(points);
  points.resize(std::min(points.size(), limit));
}

}  // namespace

LabelledPoint LabelledPoint::of(double x, double y, uint64_t label) {
  // Turns -0 into 0.
  x += 0.0;
  y += 0.0;
  const uint64_t hash =
      mix_bits(mix_bits(mix_bits(label) + std::bit_cast<uint64_t>(x)) + std::bit_cast<uint64_t>(y));
  return {hash, x, y, label};
}

void PointSample::add(const LabelledPoint& point) {
  if (point.hash > highest_hash_) return;
  points_.push_back(point);
  if (points_.size() <= limit_ + limit_ / 2) return;
  keep_lowest(points_, limit_);
  if (points_.size() == limit_) highest_hash_ = points_.back().hash;
}

std::vector<LabelledPoint> PointSample::points() const {
  std::vector<LabelledPoint> points = points_;
  keep_lowest(points, limit_);
  return points;
}

void make_distinct(std::vector<LabelledPoint>& points) {
  std::ranges::sort(points);
  points.erase(std::unique(points.begin(), points.end()), points.end());
}

}  // namespace pgu::plot
