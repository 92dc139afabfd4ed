#pragma once

#include <string>
#include <string_view>
#include <vector>

// SVG as plain ASCII, so that a saved plot is valid whatever the client's encoding. Lengths are in pixels.
namespace pgu::plot {

// Pages differ, so there is no background, and text is the grey that stands out equally on white and black.
constexpr std::string_view kInk = "#767676";

struct Pixel {
  double x;
  double y;
};

enum class Anchor { kStart, kMiddle, kEnd };

struct Panel {
  std::string content;
  double width;
  double height;
};

// For an attribute or an element's content. Characters that XML forbids become U+FFFD.
std::string escaped(std::string_view text);
// An estimate that errs on the wide side: the viewer chooses the font.
double text_width(std::string_view text);
// Cuts a name that would crowd the plot.
std::string shortened(std::string_view name);
// "1,234 rows"
std::string counted(size_t count, std::string_view noun);

// "12.3 45.6"
std::string path_point(Pixel at);
// Vertically centered on `at`.
std::string text_element(Pixel at, Anchor anchor, std::string_view text);
std::string translated(Pixel by, std::string_view content, int degrees = 0);

// The panels one above the other, and the notes below them.
std::string document(std::string_view title, const std::vector<Panel>& panels,
                     const std::vector<std::string>& notes);

}  // namespace pgu::plot
