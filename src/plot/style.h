#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "plot/svg.h"

namespace pgu::plot {

struct Color {
  // `share` is from 0, for this color, to 1.
  Color toward(Color other, double share) const;
  // "#0072b2"
  std::string text() const;

  uint32_t rgb;
};

constexpr Color kWhite{0xffffff};
constexpr Color kBlack{0};

// A color and a shape, so that series can be told apart without seeing color.
struct Style {
  static constexpr size_t kCount = 12;
  // So many of the colors differ for color-blind readers too.
  static constexpr size_t kSafeColors = 6;
  // `index` is below kCount.
  static Style numbered(size_t index);
  // For rows in no cluster.
  static Style noise(size_t index);
  // For all that is not told apart.
  static Style muted();

  // Path data that starts from a move to the shape's center.
  std::string outline(double radius) const;
  bool is_round() const { return shape == 0; }

  Color color;
  size_t shape = 0;
};

// A color of its own for each place in the unit square, far from those of the places near it.
std::vector<Color> contrasting_colors(std::span<const Pixel> places);

}  // namespace pgu::plot
