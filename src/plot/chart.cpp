#include "plot/chart.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace pgu::plot {
namespace {

constexpr double kGap = 8;
constexpr double kLine = 20;
constexpr double kTextHeight = 16;

std::string marks(Style style, std::span<const Pixel> places, double radius, double opacity, Pixel area) {
  // The round end of a stroke is a circle in less than half the bytes.
  const std::string shape = style.is_round() ? "h.01" : style.outline(radius);
  std::string text = formatted("<g class='marks' fill='{}' fill-opacity='{}'", style.color.text(), opacity);
  if (style.is_round()) {
    text += formatted(" stroke='{}' stroke-opacity='{}' stroke-width='{}' stroke-linecap='round'",
                      style.color.text(), opacity, std::round(20 * radius) / 10);
  }
  text += ">";
  for (const Pixel place : places) text += "<path d='M" + path_point(within(area, place)) + shape + "'/>";
  return text + "</g>";
}

std::string box(Color color, Pixel from, Pixel to, std::span<const std::string> lines) {
  const Pixel size{std::abs(to.x - from.x), std::abs(to.y - from.y)};
  size_t shown = 0;
  while (shown < lines.size() && text_width(lines[shown]) + 2 <= size.x &&
         kTextHeight * static_cast<double>(shown + 1) <= size.y + 1)
    ++shown;
  std::string text = formatted(
      "<g class='box' fill='#222'><path fill='{}' stroke='white' stroke-width='{}' d='M{} {} {} {}z'/>",
      color.text(), size.x < 6 ? 0.4 : 1.0, path_point(from), path_point({to.x, from.y}), path_point(to),
      path_point({from.x, to.y}));
  for (size_t i = 0; i < shown; ++i) {
    const double offset = kTextHeight * (static_cast<double>(i) - static_cast<double>(shown - 1) / 2);
    text += text_element({(from.x + to.x) / 2, (from.y + to.y) / 2 + offset}, Anchor::kMiddle, lines[i]);
  }
  return text + "</g>";
}

}  // namespace

Chart::Chart(Axis x, Axis y, const PlotOptions& options) : x_(std::move(x)), y_(std::move(y)) {
  if (options.x_label) x_.set_title(*options.x_label);
  if (options.y_label) y_.set_title(*options.y_label);
}

Pixel Chart::place(Point point) const { return {x_.position(point.x), 1 - y_.position(point.y)}; }

std::vector<Pixel> Chart::places(std::span<const Point> points) const {
  return {std::from_range, points | std::views::transform([&](Point point) { return place(point); })};
}

void Chart::add_marks(Style style, std::span<const Point> points, double radius, double opacity) {
  layers_.emplace_back(std::bind_front(marks, style, places(points), radius, opacity));
}

void Chart::add_badge(Style style, Point point) {
  layers_.emplace_back([style, at = place(point)](Pixel area) {
    return formatted("<path class='badge' stroke='white' stroke-width='1.5' fill='{}' d='M{}{}'/>",
                     style.color.text(), path_point(within(area, at)), style.outline(7));
  });
}

void Chart::add_line(Style style, std::span<const Point> points) {
  layers_.emplace_back([style, corners = places(points)](Pixel area) {
    std::string text =
        formatted("<polyline fill='none' stroke-width='1.5' stroke='{}' points='", style.color.text());
    for (const Pixel corner : corners) text += path_point(within(area, corner)) + " ";
    return text + "'/>";
  });
}

void Chart::add_box(Color color, Point corner, Point opposite, std::vector<std::string> lines) {
  layers_.emplace_back([color, from = place(corner), to = place(opposite), lines = std::move(lines)](
                           Pixel area) { return box(color, within(area, from), within(area, to), lines); });
}

void Chart::add_names(std::vector<MapName> names, Poll poll) {
  layers_.emplace_back([names = std::move(names), poll = std::move(poll)](Pixel area) {
    return draw_names(names, area, poll);
  });
}

void Chart::add_to_legend(Style style, std::string_view name) {
  const std::string shown = shortened(name);
  const double middle = legend_size_.y + kLine / 2;
  legend_ += formatted("<path fill='{}' d='M{}{}'/>{}", style.color.text(), path_point({kGap, middle}),
                       style.outline(5), text_element({kLine, middle}, Anchor::kStart, shown));
  legend_size_ = {std::max(legend_size_.x, kLine + text_width(shown)), legend_size_.y + kLine};
}

std::string Chart::frame(Pixel area) const {
  std::string grid;
  if (has_grid_) {
    for (const double rule : x_.rules())
      grid += formatted("M{}l{}", path_point({area.x * rule, 0}), path_point({0, area.y}));
    for (const double rule : y_.rules())
      grid += formatted("M{}l{}", path_point({0, area.y * (1 - rule)}), path_point({area.x, 0}));
  }
  return formatted("<g fill='none' stroke='{}'><path stroke-opacity='0.2' d='{}'/><path d='M0 0 {} {}'/></g>",
                   kInk, grid, path_point({0, area.y}), path_point(area));
}

std::string Chart::tick_labels(Pixel area) const {
  std::string labels = "<g class='x-ticks'>";
  double taken = -HUGE_VAL;
  for (const Axis::Tick& tick : x_.ticks()) {
    const double middle = area.x * tick.position;
    if (middle - taken < x_.widest_label() + kGap) continue;
    labels += text_element({middle, area.y + 2 * kGap}, Anchor::kMiddle, tick.label);
    taken = middle;
  }
  labels += "</g><g class='y-ticks'>";
  for (const Axis::Tick& tick : y_.ticks())
    labels += text_element({-kGap, area.y * (1 - tick.position)}, Anchor::kEnd, tick.label);
  return labels + "</g>";
}

std::string Chart::draw(double left, Pixel area) const {
  std::string content = frame(area) + tick_labels(area);
  content += formatted("<g class='axis-titles'>{}{}</g>",
                       text_element({area.x / 2, area.y + kLine + 2 * kGap}, Anchor::kMiddle, x_.title()),
                       translated({kLine / 2 + kGap / 2 - left, area.y / 2},
                                  text_element({0, 0}, Anchor::kMiddle, y_.title()), -90));
  for (const Layer& layer : layers_) content += layer(area);
  content += translated({area.x + 2 * kGap, 0}, formatted("<g class='legend'>{}</g>", legend_));
  return translated({left, 2 * kGap}, content);
}

Panel Chart::finish(Pixel usual, Pixel least) && {
  // The least margin lines up most charts that share a document.
  constexpr double kLeastLabelWidth = 48;
  constexpr Pixel kLeastArea{200, 40};
  const double overhang = x_.widest_label() / 2;
  const double left = std::max({y_.widest_label(), overhang, kLeastLabelWidth}) + kLine + 2 * kGap;
  const Pixel margins{left + std::max(legend_size_.x, overhang) + 3 * kGap, 2 * kLine + 4 * kGap};
  const double ticks_height = kTextHeight * static_cast<double>(y_.ticks().size());
  least = {std::max({least.x, kLeastArea.x, text_width(x_.title())}),
           std::max({least.y, kLeastArea.y, text_width(y_.title()), ticks_height, legend_size_.y})};
  return {{least.x + margins.x, least.y + margins.y},
          {usual.x + margins.x, usual.y + margins.y},
          [chart = std::move(*this), left, margins](Pixel size) {
            return chart.draw(left, {size.x - margins.x, size.y - margins.y});
          }};
}

}  // namespace pgu::plot
