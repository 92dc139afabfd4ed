#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <span>

#include "base/charge.h"

namespace pgu {

// The scale "auto". Values grow straight between two knees, and as a logarithm beyond them.
struct Bend {
  double low = -DBL_MAX;
  double high = DBL_MAX;
  double unit = 1;

  // NaN stays.
  double of(double value) const {
    if (value > high) return high + unit * std::log1p((value - high) / unit);
    return value < low ? low - unit * std::log1p((low - value) / unit) : value;
  }
  double inverse(double bent) const {
    if (bent > high) return high + unit * std::expm1((bent - high) / unit);
    return bent < low ? low - unit * std::expm1((low - bent) / unit) : bent;
  }
  // The logarithm of the slope of inverse().
  double log_stretch(double bent) const { return std::max({bent - high, low - bent, 0.0}) / unit; }
};

// How one column of numbers is scaled: planned from a sample, and then counted on all rows.
class RobustScale {
 public:
  RobustScale() = default;
  // `sample` holds values and their weights, and is sorted here.
  explicit RobustScale(std::span<std::pair<double, double>> sample);

  const Bend& bend() const { return bend_; }
  const std::array<double, 2>& commonest() const { return commonest_; }
  // The unit in which two rows that differ are as far apart as under "standard", or 1 apart if there are only
  // two values. So a value that is rare is not made large. `shares` are those of commonest() among all rows,
  // and `variance` is that of the bent values.
  double deviation(std::array<double, 2> shares, double variance) const;

 private:
  Bend bend_;
  std::array<double, 2> commonest_{NAN, NAN};
  double repeats_ = 1;  // the chance that two of the other rows are equal
};

}  // namespace pgu
