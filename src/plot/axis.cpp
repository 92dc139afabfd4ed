#include "plot/axis.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>

#include "plot/svg.h"

namespace pgu::plot {
namespace {

constexpr long double kMostSteps = 9;
constexpr long double kPadding = 0.04;
// Of the values' magnitude. Ticks any closer would need more digits than a double has.
constexpr long double kLeastSpan = 1e-14;

int exponent_of(long double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-17L)); }

// The first of 1, 2 or 5 times a power of ten that is no smaller.
long double round_step(long double least) {
  const long double power = std::pow(10.0L, exponent_of(least));
  for (const int factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::string tick_label(long double value, long double step, long double magnitude) {
  if (value == 0) return "0";
  const int last_digit = exponent_of(step);
  if (last_digit < 7 && magnitude >= 1e-4 && magnitude < 1e16)
    return std::format("{:.{}f}", value, std::max(0, -last_digit));
  return std::format("{:.{}e}", value, std::max(0, exponent_of(std::abs(value)) - last_digit));
}

}  // namespace

Axis Axis::of_numbers(std::string title, std::span<const double> values, Steps steps) {
  const long double low = values.empty() ? 0 : *std::ranges::min_element(values);
  const long double high = values.empty() ? 0 : *std::ranges::max_element(values);
  const long double magnitude = std::max(std::abs(low), std::abs(high));
  long double padding = std::max(kPadding * (high - low), kLeastSpan * magnitude);
  if (low == high) padding = magnitude > 0 && steps == Steps::kAny ? magnitude / 10 : 1;

  Axis axis(std::move(title), low - padding, high + padding);
  const long double step =
      std::max(round_step((axis.end_ - axis.start_) / kMostSteps), steps == Steps::kWhole ? 1.0L : 0.0L);
  const auto last = static_cast<int64_t>(std::floor(axis.end_ / step));
  for (auto index = static_cast<int64_t>(std::ceil(axis.start_ / step)); index <= last; ++index) {
    const long double value = step * static_cast<long double>(index);
    axis.ticks_.push_back({axis.position(value), tick_label(value, step, magnitude + padding)});
    axis.rules_.push_back(axis.position(value));
  }
  return axis;
}

Axis Axis::of_names(std::string title, const std::vector<std::string>& names, Direction direction) {
  Axis axis(std::move(title), -0.5L, static_cast<long double>(std::max<size_t>(names.size(), 1)) - 0.5L);
  if (direction == Direction::kDownward) std::swap(axis.start_, axis.end_);
  for (size_t i = 0; i < names.size(); ++i) {
    const auto middle = static_cast<long double>(i);
    axis.ticks_.push_back({axis.position(middle), shortened(names[i])});
    if (i > 0) axis.rules_.push_back(axis.position(middle - 0.5L));
  }
  return axis;
}

double Axis::widest_label() const {
  double widest = 0;
  for (const Tick& tick : ticks_) widest = std::max(widest, text_width(tick.label));
  return widest;
}

}  // namespace pgu::plot
