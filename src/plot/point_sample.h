#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace pgu::plot {

struct LabelledPoint {
  static LabelledPoint of(double x, double y, uint64_t label);
  std::partial_ordering operator<=>(const LabelledPoint&) const = default;

  uint64_t hash;  // of the rest
  double x;
  double y;
  uint64_t label;
};

// The different points with the lowest hashes: a sample that does not depend on the order of the rows.
class PointSample {
 public:
  explicit PointSample(size_t limit) : limit_(limit) {}

  void add(const LabelledPoint& point);
  // By rising hash.
  std::vector<LabelledPoint> points() const;
  size_t bytes() const { return points_.capacity() * sizeof(LabelledPoint); }

 private:
  size_t limit_;
  uint64_t highest_hash_ = ~uint64_t{0};
  std::vector<LabelledPoint> points_;  // with repeats and a surplus, until there is no more room
};

// Sorts by hash, and removes repeats.
void make_distinct(std::vector<LabelledPoint>& points);

}  // namespace pgu::plot
