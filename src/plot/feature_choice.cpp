#include "plot/feature_choice.h"

#include <algorithm>
#include <cmath>

namespace pgu::plot {

FeatureChoice::FeatureChoice(const Encoding& encoding, const std::vector<std::string>& names,
                             const Matrix& values) {
  std::vector<bool> is_mirror(names.size());
  for (const auto [first, count] : encoding.category_ranges()) {
    // The name that sorts last stays: yes, and not no.
    if (count == 2) is_mirror.at(names.at(first) < names.at(first + 1) ? first : first + 1) = true;
  }
  std::vector<double> strengths(names.size());
  for (size_t f = 0; f < names.size(); ++f) {
    if (!is_mirror[f]) features.push_back(f);
    for (size_t c = 0; c < values.columns(); ++c)
      strengths[f] = std::max(strengths[f], std::abs(values[f][c]));
  }
  candidates = features.size();
  std::ranges::stable_sort(features, std::greater(), [&](size_t f) { return strengths[f]; });
  features.resize(std::min(candidates, kMost));
}

}  // namespace pgu::plot
