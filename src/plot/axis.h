#pragma once

#include <span>
#include <string>
#include <vector>

namespace pgu::plot {

// Maps values to the range 0 to 1, with ticks along the way.
class Axis {
 public:
  struct Tick {
    double position;
    std::string label;
  };
  enum class Steps { kAny, kWhole };
  enum class Direction { kRightward, kDownward };

  // Covers the values, which must be finite, with ticks at round numbers.
  static Axis of_numbers(std::string title, std::span<const double> values, Steps steps = Steps::kAny);
  // Value i is the middle of the i-th name's band.
  static Axis of_names(std::string title, const std::vector<std::string>& names, Direction direction);

  double position(long double value) const { return static_cast<double>((value - start_) / (end_ - start_)); }
  const std::string& title() const { return title_; }
  void set_title(std::string title) { title_ = std::move(title); }
  const std::vector<Tick>& ticks() const { return ticks_; }
  // Where the grid has lines.
  const std::vector<double>& rules() const { return rules_; }
  double widest_label() const;

 private:
  Axis(std::string title, long double start, long double end)
      : title_(std::move(title)), start_(start), end_(end) {}

  std::string title_;
  // Wider than double, so that the span of any two doubles neither overflows nor vanishes.
  long double start_;
  long double end_;
  std::vector<Tick> ticks_;
  std::vector<double> rules_;
};

}  // namespace pgu::plot
