#include "plot/map_names.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace pgu::plot {
namespace {

// Lengths that go with the text are at kFontSize, and then scaled.
constexpr double kUsualScale = 12 / kFontSize;
constexpr double kLineHeight = 14;
constexpr double kWidestLine = 90;
constexpr Pixel kPadding{5, 4};
// Around a spot, which the names of other clusters leave in sight.
constexpr Pixel kClearance{2, 2};

struct Box {
  bool spans_y_of(const Box& other) const {
    return std::abs(middle.y - other.middle.y) < half.y + other.half.y;
  }
  bool spans_x_of(const Box& other) const {
    return std::abs(middle.x - other.middle.x) < half.x + other.half.x;
  }
  Pixel nearest_to(Pixel point) const {
    return {std::clamp(point.x, middle.x - half.x, middle.x + half.x),
            std::clamp(point.y, middle.y - half.y, middle.y + half.y)};
  }

  Pixel middle;
  Pixel half;  // of the size
};

// A long name is broken once, near its middle.
std::vector<std::string> lines_of(const std::string& name) {
  std::vector<std::string> lines = {name};
  double widest = text_width(name);
  if (widest <= kWidestLine) return lines;
  for (size_t at = 1; at < name.size(); ++at) {
    if (name[at - 1] != ' ' && name[at - 1] != '_') continue;
    const std::string first(trimmed(std::string_view(name).substr(0, at)));
    const double width = std::max(text_width(first), text_width(name.substr(at)));
    if (width >= widest) continue;
    widest = width;
    lines = {first, name.substr(at)};
  }
  return lines;
}

Pixel half_size(const MapName& name, double scale) {
  const double width = std::ranges::max(name.lines | std::views::transform(text_width));
  const double height = kLineHeight * static_cast<double>(name.lines.size());
  return {scale * (width + kPadding.x) / 2, scale * (height + kPadding.y) / 2};
}

// The free place in the area that is nearest to the one wanted, and no further than `reach`. It tries rows
// ever further up and down, and in each the places that touch what is in the way.
std::optional<Box> nearest_free(Box wanted, std::span<const Box> taken, Pixel area, double reach) {
  constexpr double kRowStep = 3;
  constexpr double kSlack = 0.01;
  const Pixel half = wanted.half;
  if (2 * half.x > area.x || 2 * half.y > area.y) return std::nullopt;
  const Pixel start =
      Box{{area.x / 2, area.y / 2}, {area.x / 2 - half.x, area.y / 2 - half.y}}.nearest_to(wanted.middle);
  std::optional<Box> best;
  std::vector<Box> in_row;
  for (int step = 0; kRowStep * std::abs(step) <= reach; step = step < 0 ? -step : -step - 1) {
    Box box{{start.x, start.y + kRowStep * step}, half};
    if (box.middle.y < half.y - kSlack || box.middle.y > area.y - half.y + kSlack) continue;
    in_row.assign_range(taken | std::views::filter(std::bind_front(&Box::spans_y_of, box)));
    const auto consider = [&](double x) {
      box.middle.x = x;
      const double distance = std::sqrt(squared_distance(box.middle, start));
      if (distance >= reach || x < half.x - kSlack || x > area.x - half.x + kSlack) return;
      if (std::ranges::any_of(in_row, std::bind_front(&Box::spans_x_of, box))) return;
      best = box;
      reach = distance;
    };
    consider(start.x);
    for (const Box& other : in_row) {
      for (const double side : {-1, 1}) consider(other.middle.x + side * (other.half.x + half.x + kSlack));
    }
  }
  return best;
}

// A box for each name, or none at all if one has no room.
std::optional<std::vector<Box>> arrange(std::span<const MapName> names, Pixel area, double scale,
                                        const Poll& poll) {
  // A name's spot until it has a box.
  std::vector<Box> boxes;
  for (const MapName& name : names)
    boxes.push_back({within(area, name.spot), within({scale, scale}, kClearance)});
  std::vector<Box> taken = boxes;
  std::vector<bool> is_placed(names.size());
  // A name that must move far goes last, so that it takes no other's place.
  for (const double reach : {kLineHeight, 3 * kLineHeight, area.x + area.y}) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (is_placed[i]) continue;
      poll();
      // Its own spot is not in its way.
      const Box spot = std::exchange(taken[i], Box{{-area.x, -area.y}, {0, 0}});
      const std::optional<Box> box =
          nearest_free({spot.middle, half_size(names[i], scale)}, taken, area, reach);
      taken[i] = spot;
      if (!box) continue;
      boxes[i] = taken.emplace_back(*box);
      is_placed[i] = true;
    }
  }
  if (std::ranges::contains(is_placed, false)) return std::nullopt;
  return boxes;
}

}  // namespace

MapName::MapName(std::string_view name, Pixel spot, Color color)
    : lines(lines_of(shortened(name))), spot(spot), color(color) {}

double area_for(std::span<const MapName> names) {
  constexpr double kMostCovered = 0.35;
  double covered = 0;
  for (const MapName& name : names) {
    const Pixel half = half_size(name, kUsualScale);
    covered += 4 * half.x * half.y;
  }
  return covered / kMostCovered;
}

std::string draw_names(std::span<const MapName> names, Pixel area, const Poll& poll) {
  double scale = kUsualScale;
  std::optional<std::vector<Box>> boxes;
  while (!(boxes = arrange(names, area, scale, poll))) scale *= 0.8;

  std::string leaders;
  std::string halos;
  std::string texts;
  for (const auto [name, box] : std::views::zip(names, *boxes)) {
    const std::string color = name.color.toward(kBlack, 0.45).text();
    const Pixel spot = within(area, name.spot);
    if (squared_distance(box.nearest_to(spot), spot) > 1) {
      const Box inner{box.middle, {box.half.x - scale * kPadding.x, box.half.y - scale * kPadding.y}};
      leaders += formatted("<path stroke='{}' d='M{} {}'/>", color, path_point(spot),
                           path_point(inner.nearest_to(spot)));
    }
    std::string lines;
    double y = box.middle.y / scale - kLineHeight * static_cast<double>(name.lines.size() - 1) / 2;
    for (const std::string& line : name.lines) {
      lines += text_element({box.middle.x / scale, y}, Anchor::kMiddle, line);
      y += kLineHeight;
    }
    halos += lines;
    texts += formatted("<g fill='{}'>{}</g>", color, lines);
  }
  // The halos are copies underneath, since not every viewer knows paint-order.
  return formatted(
      "<g class='leaders' stroke-width='0.8'>{0}</g><g transform='scale({1})' aria-hidden='true' "
      "fill='white' stroke='white' "
      "stroke-width='4.5' stroke-linejoin='round' opacity='0.88'>{2}</g><g class='names' "
      "transform='scale({1})'>{3}</g>",
      leaders, scale, halos, texts);
}

}  // namespace pgu::plot
