#include "plot/style.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/text.h"

namespace pgu::plot {
namespace {

// The first six are Okabe and Ito's, less their black and yellow, which vanish on some pages.
constexpr std::array<uint32_t, Style::kCount> kColors = {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                                         0x56b4e9, 0xd55e00, 0x7b52c9, 0x9aa825,
                                                         0xb0245e, 0x8c613c, 0x2fcfbb, 0x4b6470};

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

// Red, green and blue, from 0 to 1.
using Channels = std::array<double, 3>;

Channels channels_of(Color color) {
  return {(color.rgb >> 16) / 255.0, (color.rgb >> 8 & 255) / 255.0, (color.rgb & 255) / 255.0};
}

Color color_of(const Channels& channels) {
  uint32_t rgb = 0;
  for (const double channel : channels)
    rgb = rgb << 8 | static_cast<uint32_t>(std::lround(255 * std::clamp(channel, 0.0, 1.0)));
  return {rgb};
}

// Hues a golden angle apart, in three shades.
Channels wheel_color(size_t index) {
  constexpr std::array kShades = {0.52, 0.4, 0.62};
  const double turns = static_cast<double>(index) * std::numbers::phi;
  const auto channel = [&](double phase) {
    return kShades.at(index % kShades.size()) + 0.38 * std::cos(2 * std::numbers::pi * (turns + phase));
  };
  // Full green is too pale for a white page.
  return {channel(0), 0.85 * channel(1.0 / 3), channel(2.0 / 3)};
}

}  // namespace

Color Color::toward(Color other, double share) const {
  Channels mixed = channels_of(*this);
  for (size_t i = 0; i < mixed.size(); ++i) mixed[i] = std::lerp(mixed[i], channels_of(other)[i], share);
  return color_of(mixed);
}

std::string Color::text() const { return formatted("#{:06x}", rgb); }

Style Style::numbered(size_t index) { return {{kColors.at(index)}, index % (polygons().size() + 1)}; }

Style Style::noise(size_t index) { return {{0xcccccc}, index % (polygons().size() + 1)}; }

Style Style::muted() { return {{0x999999}}; }

std::string Style::outline(double radius) const {
  if (is_round()) {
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

std::vector<Color> contrasting_colors(std::span<const Pixel> places) {
  // Places a fifth of the picture apart are as easy to tell apart as opposite colors.
  constexpr double kWeightOfPlace = 25;
  std::vector<Channels> unused;
  for (size_t i = 0; i < places.size(); ++i) unused.push_back(wheel_color(i));
  std::vector<Color> colors;
  for (const Pixel place : places) {
    std::vector<double> contrasts(unused.size(), HUGE_VAL);
    for (size_t other = 0; other < colors.size(); ++other) {
      const double apart = kWeightOfPlace * squared_distance(place, places[other]);
      const Channels taken = channels_of(colors[other]);
      for (size_t i = 0; i < unused.size(); ++i) {
        double contrast = apart;
        for (size_t c = 0; c < taken.size(); ++c)
          contrast += (unused[i][c] - taken[c]) * (unused[i][c] - taken[c]);
        contrasts[i] = std::min(contrasts[i], contrast);
      }
    }
    const auto best = unused.begin() + (std::ranges::max_element(contrasts) - contrasts.begin());
    colors.push_back(color_of(*best));
    unused.erase(best);
  }
  return colors;
}

}  // namespace pgu::plot
