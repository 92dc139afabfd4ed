#include "methods/gmm/column_shape.h"

#include <cmath>
#include <ranges>

#include "methods/gmm/tuning.h"

namespace pgu {
namespace {

using Weighted = std::pair<double, double>;

// The values of enough rows to show the column's shape, ascending, with their weights.
std::vector<Weighted> sorted_column(const PointSet& sample, size_t column) {
  std::vector<Weighted> values(std::min(sample.size(), kEnoughRows));
  for (size_t i = 0; i < values.size(); ++i) values[i] = {sample.points[i][column], sample.weights[i]};
  std::ranges::sort(values);
  return values;
}

// Running sums over sorted values.
struct Totals {
  double weight = 0;
  double sum = 0;
};

// Values [first, last), and the cut that takes most out of their squared error.
struct Segment {
  size_t first;
  size_t last;
  size_t cut = 0;
  double gain = 0;
};

Segment with_best_cut(const std::vector<Totals>& before, Segment segment) {
  const Totals& start = before[segment.first];
  const Totals& end = before[segment.last];
  for (size_t cut = segment.first + 1; cut < segment.last; ++cut) {
    const double left = before[cut].weight - start.weight;
    const double right = end.weight - before[cut].weight;
    const double gap = (end.sum - before[cut].sum) / right - (before[cut].sum - start.sum) / left;
    const double gain = gap * gap * (left / (left + right) * right);
    if (left <= 0 || right <= 0 || gain <= segment.gain) continue;
    segment.cut = cut;
    segment.gain = gain;
  }
  return segment;
}

// The share of a Gaussian's variance that its best split leaves, to within a tenth.
double gaussian_remainder(size_t segments) {
  return 2.72 / std::pow(static_cast<double>(segments) + 0.85, 2);
}

}  // namespace

bool is_constant(const PointSet& sample, size_t column) {
  return std::ranges::all_of(std::views::iota(size_t{0}, sample.size()),
                             [&](size_t i) { return sample.points[i][column] == sample.points[0][column]; });
}

std::optional<Tie> heaviest_tie(const PointSet& sample, size_t column) {
  std::vector<Weighted> values = sorted_column(sample, column);
  Weighted tie;
  double total = 0;
  Weighted run;
  for (const auto& [value, weight] : values) {
    run = {value, weight + (value == run.first ? run.second : 0)};
    if (run.second > tie.second) tie = run;
    total += weight;
  }
  if (tie.second < kLeastTieShare * total) return std::nullopt;

  std::erase_if(values, [&](const Weighted& other) { return other.first == tie.first; });
  for (Weighted& other : values) other.first = std::abs(other.first - tie.first);
  std::ranges::sort(values);
  size_t count = 0;
  for (double left = std::min(tie.second, (total - tie.second) / 2); left > 0 && count < values.size();)
    left -= values[count++].second;
  // With a gap around it, such as the 0 of an idle sensor, the value is a cluster in its own right.
  if (count < kFewestOthers || values.front().first > kWidestGap * values[count - 1].first)
    return std::nullopt;
  return Tie{tie.first, values[count - 1].first};
}

double multimodality(const PointSet& sample, size_t column, double rounding, size_t most_segments) {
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
  std::vector<Segment> segments{with_best_cut(before, {0, values.size()})};
  while (whole > 0 && segments.size() < std::min(most_segments, values.size() / kRowsPerSegment)) {
    Segment& widest = *std::ranges::max_element(segments, {}, &Segment::gain);
    if (widest.gain == 0) break;
    remainder -= widest.gain;
    const Segment upper = with_best_cut(before, {widest.cut, widest.last});
    widest = with_best_cut(before, {widest.first, widest.cut});
    segments.push_back(upper);
    // The steps between whole numbers are no segments.
    const double left = std::max({remainder, rounding * weight, 1e-9 * whole});
    best = std::max(best, gaussian_remainder(segments.size()) * (whole / left));
  }
  return best;
}

}  // namespace pgu
