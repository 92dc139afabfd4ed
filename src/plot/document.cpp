#include "plot/document.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace pgu::plot {
namespace {

constexpr double kLineHeight = 18;
constexpr double kMargin = 10;
constexpr double kTitleFontSize = 18;
constexpr double kTitleHeight = 32;

Pixel stacked(Pixel above, Pixel below) { return {std::max(above.x, below.x), above.y + below.y}; }

}  // namespace

std::string document(std::string_view name, const std::vector<Panel>& panels,
                     const std::vector<std::string>& notes, const PlotOptions& options) {
  const std::string title = options.title.value_or("");
  Pixel least{text_width(title) * kTitleFontSize / kFontSize + 2 * kMargin, title.empty() ? 0 : kTitleHeight};
  double top = least.y;
  for (const std::string& note : notes) least = stacked(least, {text_width(note) + 2 * kMargin, kLineHeight});
  least.y += kMargin;
  Pixel usual = least;
  for (const Panel& panel : panels) {
    least = stacked(least, panel.least);
    usual = stacked(usual, {std::max(panel.usual.x, panel.least.x), std::max(panel.usual.y, panel.least.y)});
  }

  const double scale =
      std::max({1.0, least.x / options.width.value_or(least.x), least.y / options.height.value_or(least.y)});
  const Pixel outer{options.width.value_or(std::ceil(usual.x / scale)),
                    options.height.value_or(std::ceil(usual.y / scale))};
  const Pixel size{scale * outer.x, scale * outer.y};

  std::string content;
  if (!title.empty()) {
    content = formatted("<g class='title' font-size='{}'>{}</g>", kTitleFontSize,
                        text_element({size.x / 2, kTitleHeight - kMargin}, Anchor::kMiddle, title));
  }
  for (const Panel& panel : panels) {
    const double height = panel.least.y + (size.y - least.y) / static_cast<double>(panels.size());
    content += translated({0, top}, panel.draw({size.x, height}));
    top += height;
  }
  content += "<g class='notes'>";
  for (const std::string& note : notes) {
    content += text_element({kMargin, top + kLineHeight / 2}, Anchor::kStart, note);
    top += kLineHeight;
  }
  return formatted(
      "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='{}' height='{}' viewBox='0 0 {}' "
      "font-family='sans-serif' font-size='{}' fill='{}'><title>{}</title>{}</g></svg>",
      outer.x, outer.y, path_point(size), kFontSize, kInk, escaped(title.empty() ? name : title), content);
}

}  // namespace pgu::plot
