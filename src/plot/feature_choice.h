#pragma once

#include "base/matrix.h"
#include "features/encoding.h"

namespace pgu::plot {

// The features that get a line in a plot.
struct FeatureChoice {
  static constexpr size_t kMost = 20;

  // `names` and the rows of `values` are by feature.
  FeatureChoice(const Encoding& encoding, const std::vector<std::string>& names, const Matrix& values);

  // By falling largest magnitude.
  std::vector<size_t> features;
  // A category with two values counts once, since each mirrors the other.
  size_t candidates;
};

}  // namespace pgu::plot
