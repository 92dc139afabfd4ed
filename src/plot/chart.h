#pragma once

#include "plot/axis.h"
#include "plot/svg.h"

namespace pgu::plot {

// In the units of the axes.
struct Point {
  double x;
  double y;
};

// A color and a shape, so that series can be told apart without seeing color.
struct Style {
  static constexpr size_t kCount = 12;
  static constexpr size_t kColorCount = 6;
  // `index` is below kCount.
  static Style numbered(size_t index);
  static Style muted();

  std::string_view color;
  size_t shape;
};

// Two axes, a grid, marks and a legend.
class Chart {
 public:
  static constexpr double kRadius = 4;

  Chart(Axis x, Axis y, double height);

  void add_marks(Style style, std::span<const Point> points, double radius = kRadius, double opacity = 1);
  // A large mark that stands out from marks of its own color.
  void add_badge(Style style, Point point);
  void add_line(Style style, std::span<const Point> points);
  void add_to_legend(Style style, std::string_view name);
  Panel finish() const;

 private:
  Pixel pixel(Point point) const;
  std::string frame() const;
  std::string tick_labels() const;

  Axis x_;
  Axis y_;
  double height_;
  std::string marks_;
  std::string legend_;
  Pixel legend_size_{0, 0};
};

}  // namespace pgu::plot
