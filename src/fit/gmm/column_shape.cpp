#include "fit/gmm/column_shape.h"

#include <cmath>

namespace pgu {
namespace {

using Weighted = std::pair<double, double>;

// The values of enough rows to show the column's shape, ascending, with their weights.
std::vector<Weighted> sorted_column(const PointSet& sample, size_t column) {
  constexpr size_t kEnoughRows = 1024;
  std::vector<Weighted> values(std::min(sample.size(), kEnoughRows));
  for (size_t i = 0; i < values.size(); ++i) values[i] = {sample.points[i][column], sample.weights[i]};
  std::sort(values.begin(), values.end());
  return values;
}

// Running sums over sorted values.
struct Totals {
  double weight = 0;
  double sum = 0;
};

// Values [first, last), and the cut that takes most out of their squared error.
struct Lump {
  size_t first;
  size_t last;
  size_t cut = 0;
  double gain = 0;
};

Lump with_best_cut(const std::vector<Totals>& before, Lump lump) {
  const Totals& start = before[lump.first];
  const Totals& end = before[lump.last];
  for (size_t cut = lump.first + 1; cut < lump.last; ++cut) {
    const double left = before[cut].weight - start.weight;
    const double right = end.weight - before[cut].weight;
    const double gap = (end.sum - before[cut].sum) / right - (before[cut].sum - start.sum) / left;
    const double gain = gap * gap * (left / (left + right) * right);
    if (left <= 0 || right <= 0 || gain <= lump.gain) continue;
    lump.cut = cut;
    lump.gain = gain;
  }
  return lump;
}

// The share of a Gaussian's variance that its best split leaves, to within a tenth.
double gaussian_remainder(size_t lumps) { return 2.72 / std::pow(static_cast<double>(lumps) + 0.85, 2); }

}  // namespace

bool is_constant(const PointSet& sample, size_t column) {
  for (size_t i = 1; i < sample.size(); ++i) {
    if (sample.points[i][column] != sample.points[0][column]) return false;
  }
  return true;
}

std::optional<Tie> heaviest_tie(const PointSet& sample, size_t column) {
  constexpr double kLeastShare = 0.01;
  constexpr size_t kFewestOthers = 4;
  constexpr double kWidestGap = 0.27;  // of the room; clear of the ratios of small whole numbers
  std::vector<Weighted> values = sorted_column(sample, column);
  Weighted tie;
  double total = 0;
  Weighted run;
  for (const auto& [value, weight] : values) {
    run = {value, weight + (value == run.first ? run.second : 0)};
    if (run.second > tie.second) tie = run;
    total += weight;
  }
  if (tie.second < kLeastShare * total) return std::nullopt;

  std::erase_if(values, [&](const Weighted& other) { return other.first == tie.first; });
  for (Weighted& other : values) other.first = std::abs(other.first - tie.first);
  std::sort(values.begin(), values.end());
  size_t count = 0;
  for (double left = std::min(tie.second, (total - tie.second) / 2); left > 0 && count < values.size();)
    left -= values[count++].second;
  // With a gap around it, such as the 0 of an idle sensor, the value is a cluster in its own right.
  if (count < kFewestOthers || values.front().first > kWidestGap * values[count - 1].first)
    return std::nullopt;
  return Tie{tie.first, values[count - 1].first};
}

double lumpiness(const PointSet& sample, size_t column, double rounding, size_t most_lumps) {
  constexpr size_t kRowsPerLump = 8;
  const std::vector<Weighted> values = sorted_column(sample, column);
  std::vector<Totals> before(1);
  double squares = 0;
  for (const auto& [value, weight] : values) {
    const double offset = value - values[values.size() / 2].first;
    before.push_back({before.back().weight + weight, before.back().sum + weight * offset});
    squares += weight * offset * offset;
  }
  const auto [weight, sum] = before.back();
  const double whole = squares - sum * (sum / weight);

  double best = 1;
  double remainder = whole;
  std::vector<Lump> lumps{with_best_cut(before, {0, values.size()})};
  while (whole > 0 && lumps.size() < std::min(most_lumps, values.size() / kRowsPerLump)) {
    Lump& widest = *std::max_element(lumps.begin(), lumps.end(),
                                     [](const Lump& a, const Lump& b) { return a.gain < b.gain; });
    if (widest.gain == 0) break;
    remainder -= widest.gain;
    const Lump upper = with_best_cut(before, {widest.cut, widest.last});
    widest = with_best_cut(before, {widest.first, widest.cut});
    lumps.push_back(upper);
    // The steps between whole numbers are no lumps.
    const double left = std::max({remainder, rounding * weight, 1e-9 * whole});
    best = std::max(best, gaussian_remainder(lumps.size()) * (whole / left));
  }
  return best;
}

}  // namespace pgu
