#pragma once

#include <string>
#include <string_view>

// SVG as plain ASCII, so that a saved plot is valid whatever the client's encoding. Lengths are in pixels.
namespace pgu::plot {

// Pages differ, so there is no background, and text is the grey that stands out equally on white and black.
constexpr std::string_view kInk = "#767676";
constexpr double kFontSize = 13;

struct Pixel {
  double x;
  double y;
};

inline double squared_distance(Pixel a, Pixel b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// Where a place in the unit square lies in an area of this size.
inline Pixel within(Pixel area, Pixel place) { return {area.x * place.x, area.y * place.y}; }

enum class Anchor { kStart, kMiddle, kEnd };

// For an attribute or an element's content. Characters that XML forbids become U+FFFD.
std::string escaped(std::string_view text);
// At kFontSize. An estimate that errs on the wide side: the viewer chooses the font.
double text_width(std::string_view text);
// Cuts a name that would crowd the plot.
std::string shortened(std::string_view name, double widest = 220);
// "1,234 rows"
std::string counted(size_t count, std::string_view noun);
// "12%"
std::string percentage(double share);

// "12.3 45.6"
std::string path_point(Pixel at);
// Vertically centered on `at`.
std::string text_element(Pixel at, Anchor anchor, std::string_view text);
std::string translated(Pixel by, std::string_view content, int degrees = 0);

}  // namespace pgu::plot
