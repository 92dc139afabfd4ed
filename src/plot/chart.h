#pragma once

#include "plot/axis.h"
#include "plot/document.h"
#include "plot/map_names.h"
#include "plot/style.h"

namespace pgu::plot {

// In the units of the axes.
struct Point {
  double x;
  double y;
};

// Two axes, a grid, marks and a legend. What is added later lies on top.
class Chart {
 public:
  static constexpr double kRadius = 4;
  static constexpr double kUsualWidth = 540;

  // The options may rename the axes.
  Chart(Axis x, Axis y, const PlotOptions& options);

  // In the unit square, from the top left.
  Pixel place(Point point) const;
  void add_marks(Style style, std::span<const Point> points, double radius = kRadius, double opacity = 1);
  // A large mark that stands out from marks of its own color.
  void add_badge(Style style, Point point);
  void add_line(Style style, std::span<const Point> points);
  // In a light color, with those of the lines of text that fit.
  void add_box(Color color, Point corner, Point opposite, std::vector<std::string> lines);
  void add_names(std::vector<MapName> names, Poll poll);
  void add_to_legend(Style style, std::string_view name);
  void hide_grid() { has_grid_ = false; }
  // The sizes are those of the area between the axes.
  Panel finish(Pixel usual, Pixel least = {0, 0}) &&;

 private:
  // Draws itself in an area of this size.
  using Layer = std::function<std::string(Pixel area)>;

  std::vector<Pixel> places(std::span<const Point> points) const;
  std::string frame(Pixel area) const;
  std::string tick_labels(Pixel area) const;
  std::string draw(double left, Pixel area) const;

  Axis x_;
  Axis y_;
  bool has_grid_ = true;
  std::vector<Layer> layers_;
  std::string legend_;
  Pixel legend_size_{0, 0};
};

}  // namespace pgu::plot
