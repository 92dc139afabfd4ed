#include "plot/svg.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace pgu::plot {
namespace {

double character_width(uint32_t code) {
  constexpr uint32_t kFirstWideScript = 0x1100;
  if (code >= kFirstWideScript) return 16;
  if (code >= 0x80) return 11;
  if (std::string_view("mwMW@%").contains(static_cast<char>(code))) return 13;
  if (std::string_view(" fijlrt.,:;()-/").contains(static_cast<char>(code))) return 5.4;
  return (code >= 'a' && code <= 'z') || (code >= '0' && code <= '9') ? 8.3 : 10.5;
}

std::string length(double pixels) { return formatted("{}", std::round(10 * pixels) / 10); }

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    uint32_t code = take_character(text);
    if (code == '\t' || code == '\n' || code == '\r') code = ' ';
    if (code < ' ' || code == 0xFFFE || code == 0xFFFF) code = 0xFFFD;
    const auto ascii = static_cast<char>(code);
    const bool is_plain = code < 0x7F && std::string_view("<>&\"'\\").find(ascii) == std::string_view::npos;
    result += is_plain ? std::string(1, ascii) : formatted("&#{};", code);
  }
  return result;
}

double text_width(std::string_view text) {
  double width = 0;
  while (!text.empty()) width += character_width(take_character(text));
  return width;
}

std::string shortened(std::string_view name, double widest) {
  std::string_view rest = name;
  for (double width = 0; !rest.empty() && width < widest;) width += character_width(take_character(rest));
  return formatted("{}{}", name.substr(0, name.size() - rest.size()), rest.empty() ? "" : "\u2026");
}

std::string counted(size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return formatted("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string percentage(double share) {
  return share > 0 && share < 0.005 ? "<1%" : formatted("{}%", std::round(100 * share));
}

std::string path_point(Pixel at) { return length(at.x) + " " + length(at.y); }

std::string text_element(Pixel at, Anchor anchor, std::string_view text) {
  constexpr std::array kAnchors = {"start", "middle", "end"};
  constexpr double kBaselineDrop = 4.5;
  return formatted("<text x='{}' y='{}' text-anchor='{}'>{}</text>", length(at.x),
                   length(at.y + kBaselineDrop), kAnchors.at(static_cast<size_t>(anchor)), escaped(text));
}

std::string translated(Pixel by, std::string_view content, int degrees) {
  return formatted("<g transform='translate({}) rotate({})'>{}</g>", path_point(by), degrees, content);
}

}  // namespace pgu::plot
