#include "features/robust_scale.h"

#include "base/product_limits.h"

namespace pgu {
namespace {

// The spread is this quantile of the distances from the median, so up to a tenth of the values may be wild.
constexpr double kSpreadQuantile = 0.9;
constexpr double kSpreadOfGaussian = 1.645;
// In spreads from the median. A Gaussian has one value in 400 beyond.
constexpr double kKnee = 3;

}  // namespace

RobustScale::RobustScale(std::span<std::pair<double, double>> sample) {
  if (sample.empty()) return;
  std::ranges::sort(sample, {}, &std::pair<double, double>::first);
  size_t distinct = 0;
  double total = 0;
  for (const auto& [value, weight] : sample) {
    total += weight;
    if (distinct > 0 && sample[distinct - 1].first == value) {
      sample[distinct - 1].second += weight;
    } else {
      sample[distinct++] = {value, weight};
    }
  }
  sample = sample.first(distinct);

  size_t middle = 0;
  for (double passed = sample[0].second; 2 * passed < total * (1 - 1e-9) && middle + 1 < distinct;)
    passed += sample[++middle].second;
  const double median = sample[middle].first;
  // Rows on the median are left out, or a column of mostly zeros would have no spread. Those of the others
  // are taken from the outside in.
  double beyond = 0;
  for (size_t i = 0; i < distinct; ++i) beyond += i != middle ? (1 - kSpreadQuantile) * sample[i].second : 0;
  double spread = 0;
  for (size_t low = 0, high = distinct - 1; low < high && beyond >= 0;) {
    const bool upper = sample[high].first - median > median - sample[low].first;
    const auto [value, weight] = sample[upper ? high-- : low++];
    spread = std::abs(value - median) / kSpreadOfGaussian;
    beyond -= weight * (1 - 1e-9);
  }
  if (spread > kMinMagnitude) bend_ = {median - kKnee * spread, median + kKnee * spread, spread};

  const size_t common = std::min<size_t>(distinct, 2);
  std::ranges::partial_sort(sample, sample.begin() + static_cast<ptrdiff_t>(common), {},
                            [](const auto& entry) { return std::pair(-entry.second, entry.first); });
  for (size_t i = 0; i < common; ++i) commonest_[i] = sample[i].first;
  double others = 0;
  double squares = 0;
  for (const auto& [value, weight] : sample.subspan(common)) {
    others += weight / total;
    squares += std::pow(weight / total, 2);
  }
  if (squares > 0) repeats_ = squares / others / others;
}

double RobustScale::deviation(std::array<double, 2> shares, double variance) const {
  auto [first, second] = shares;
  double others = std::max(1 - first - second, 0.0);
  // A second value may be too rare for the sample.
  if (std::isnan(commonest_[1])) second = std::exchange(others, 0);
  const double pair = 2 * first * second;
  const double differing = pair + others * (2 * (first + second) + others * (1 - repeats_));
  if (!(differing > 1e-12)) return std::sqrt(variance);
  // Two rows that differ are 2 * variance / differing apart in the square. That becomes 2, or 1 for two
  // values.
  return std::sqrt(2 * variance / (2 * differing - pair));
}

}  // namespace pgu
