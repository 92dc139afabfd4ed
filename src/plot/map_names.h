#pragma once

#include "model/body.h"
#include "plot/style.h"

// The names that stand on the clusters of a scatter plot.
namespace pgu::plot {

struct MapName {
  MapName(std::string_view name, Pixel spot, Color color);

  std::vector<std::string> lines;
  Pixel spot;  // in the unit square
  Color color;
};

// The square pixels in which these names fit at their usual size, with room to choose their places.
double area_for(std::span<const MapName> names);
// Each on its spot, the first ones first, or else as near as it can be, with a line to the spot. No two
// overlap.
std::string draw_names(std::span<const MapName> names, Pixel area, const Poll& poll);

}  // namespace pgu::plot
