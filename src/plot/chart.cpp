#include "plot/chart.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace pgu::plot {
namespace {

constexpr double kWidth = 540;
constexpr double kGap = 8;
constexpr double kLine = 20;

// Okabe and Ito's palette for color-blind readers, less its black and yellow, which vanish on some pages.
constexpr std::array<std::string_view, Style::kColorCount> kColors = {"#0072b2", "#e69f00", "#009e73",
                                                                      "#cc79a7", "#56b4e9", "#d55e00"};

// Shape 0 is a circle. The others are these polygons of about its area, for radius 1.
const std::array<std::vector<Pixel>, 4>& polygons() {
  static const std::array<std::vector<Pixel>, 4> corners = {{
      {{0, -1.4}, {1.3, 0.9}, {-1.3, 0.9}},
      {{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
      {{0, -1.3}, {1.3, 0}, {0, 1.3}, {-1.3, 0}},
      {{0, 1.4}, {1.3, -0.9}, {-1.3, -0.9}},
  }};
  return corners;
}

// Path data that starts from a move to the shape's center.
std::string outline(size_t shape, double radius) {
  if (shape == 0) {
    const std::string arc = formatted("a{} 0 1 0 ", path_point({radius, radius}));
    return formatted("m{}{}{}{}{}", path_point({-radius, 0}), arc, path_point({2 * radius, 0}), arc,
                     path_point({-2 * radius, 0}));
  }
  std::string data;
  Pixel last{0, 0};
  for (const Pixel corner : polygons().at(shape - 1)) {
    data +=
        (data.empty() ? "m" : " ") + path_point({radius * (corner.x - last.x), radius * (corner.y - last.y)});
    last = corner;
  }
  return data + "z";
}

}  // namespace

Style Style::numbered(size_t index) {
  return {kColors.at(index % kColors.size()), index % (polygons().size() + 1)};
}

Style Style::muted() { return {"#999999", 0}; }

Chart::Chart(Axis x, Axis y, double height) : x_(std::move(x)), y_(std::move(y)), height_(height) {}

Pixel Chart::pixel(Point point) const {
  return {kWidth * x_.position(point.x), height_ * (1 - y_.position(point.y))};
}

void Chart::add_marks(Style style, std::span<const Point> points, double radius, double opacity) {
  const std::string shape = outline(style.shape, radius);
  marks_ += formatted("<g class='marks' fill='{}' fill-opacity='{}'>", style.color, opacity);
  for (const Point point : points) marks_ += "<path d='M" + path_point(pixel(point)) + shape + "'/>";
  marks_ += "</g>";
}

void Chart::add_badge(Style style, Point point) {
  marks_ += formatted("<path class='badge' stroke='white' stroke-width='1.5' fill='{}' d='M{}{}'/>",
                      style.color, path_point(pixel(point)), outline(style.shape, 7));
}

void Chart::add_line(Style style, std::span<const Point> points) {
  marks_ += formatted("<polyline fill='none' stroke-width='1.5' stroke='{}' points='", style.color);
  for (const Point point : points) marks_ += path_point(pixel(point)) + " ";
  marks_ += "'/>";
}

void Chart::add_to_legend(Style style, std::string_view name) {
  const std::string shown = shortened(name);
  const double middle = legend_size_.y + kLine / 2;
  legend_ += formatted("<path fill='{}' d='M{}{}'/>{}", style.color, path_point({kGap, middle}),
                       outline(style.shape, 5), text_element({kLine, middle}, Anchor::kStart, shown));
  legend_size_ = {std::max(legend_size_.x, kLine + text_width(shown)), legend_size_.y + kLine};
}

std::string Chart::frame() const {
  std::string grid;
  for (const double rule : x_.rules()) grid += formatted("M{}v{}", path_point({kWidth * rule, 0}), height_);
  for (const double rule : y_.rules())
    grid += formatted("M{}h{}", path_point({0, height_ * (1 - rule)}), kWidth);
  return formatted("<g fill='none' stroke='{}'><path stroke-opacity='0.2' d='{}'/><path d='M0 0v{}h{}'/></g>",
                   kInk, grid, height_, kWidth);
}

std::string Chart::tick_labels() const {
  std::string labels = "<g class='x-ticks'>";
  double taken = -kWidth;
  for (const Axis::Tick& tick : x_.ticks()) {
    const double middle = kWidth * tick.position;
    if (middle - taken < x_.widest_label() + kGap) continue;
    labels += text_element({middle, height_ + 2 * kGap}, Anchor::kMiddle, tick.label);
    taken = middle;
  }
  labels += "</g><g class='y-ticks'>";
  for (const Axis::Tick& tick : y_.ticks())
    labels += text_element({-kGap, height_ * (1 - tick.position)}, Anchor::kEnd, tick.label);
  return labels + "</g>";
}

Panel Chart::finish() const {
  // The least margin lines up most charts that share a document.
  constexpr double kLeastLabelWidth = 48;
  const double overhang = x_.widest_label() / 2;
  const double left = std::max({y_.widest_label(), overhang, kLeastLabelWidth}) + kLine + 2 * kGap;
  const std::string titles =
      text_element({kWidth / 2, height_ + kLine + 2 * kGap}, Anchor::kMiddle, x_.title()) +
      translated({kLine / 2 + kGap / 2 - left, height_ / 2},
                 text_element({0, 0}, Anchor::kMiddle, y_.title()), -90);
  const std::string legend =
      translated({kWidth + 2 * kGap, 0}, formatted("<g class='legend'>{}</g>", legend_));
  return {translated({left, 2 * kGap}, frame() + tick_labels() + titles + marks_ + legend),
          left + kWidth + std::max(legend_size_.x, overhang) + 3 * kGap,
          std::max(height_ + 2 * kLine + kGap, legend_size_.y) + 3 * kGap};
}

}  // namespace pgu::plot
