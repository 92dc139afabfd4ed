#include "plot/svg.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/error.h"

namespace pgu::plot {
namespace {

constexpr double kWidestName = 220;
constexpr double kLineHeight = 18;
constexpr double kMargin = 10;

// Removes the first character from well-formed UTF-8.
uint32_t take_character(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const int ones = std::countl_one(lead);
  const size_t length = std::clamp<size_t>(ones, 1, text.size());
  uint32_t code = lead & (0x7FU >> ones);
  for (size_t i = 1; i < length; ++i) code = code << 6 | (static_cast<uint8_t>(text[i]) & 0x3FU);
  text.remove_prefix(length);
  return code;
}

double character_width(uint32_t code) {
  constexpr uint32_t kFirstWideScript = 0x1100;
  if (code >= kFirstWideScript) return 16;
  if (std::string_view("mwMW@%").find(static_cast<char>(code)) != std::string_view::npos) return 13;
  return code >= 'A' && code <= 'Z' ? 10 : 8;
}

std::string length(double pixels) { return concat(std::round(10 * pixels) / 10); }

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    uint32_t code = take_character(text);
    if (code == '\t' || code == '\n' || code == '\r') code = ' ';
    if (code < ' ' || code == 0xFFFE || code == 0xFFFF) code = 0xFFFD;
    const auto ascii = static_cast<char>(code);
    const bool is_plain = code < 0x7F && std::string_view("<>&\"'\\").find(ascii) == std::string_view::npos;
    result += is_plain ? std::string(1, ascii) : concat("&#", code, ";");
  }
  return result;
}

double text_width(std::string_view text) {
  double width = 0;
  while (!text.empty()) width += character_width(take_character(text));
  return width;
}

std::string shortened(std::string_view name) {
  std::string_view rest = name;
  for (double width = 0; !rest.empty() && width < kWidestName;)
    width += character_width(take_character(rest));
  return concat(name.substr(0, name.size() - rest.size()), rest.empty() ? "" : "\u2026");
}

std::string counted(size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return concat(digits, " ", noun, count == 1 ? "" : "s");
}

std::string path_point(Pixel at) { return length(at.x) + " " + length(at.y); }

std::string text_element(Pixel at, Anchor anchor, std::string_view text) {
  constexpr std::array kAnchors = {"start", "middle", "end"};
  constexpr double kBaselineDrop = 4.5;
  return concat("<text x='", length(at.x), "' y='", length(at.y + kBaselineDrop), "' text-anchor='",
                kAnchors.at(static_cast<size_t>(anchor)), "'>", escaped(text), "</text>");
}

std::string translated(Pixel by, std::string_view content, int degrees) {
  return concat("<g transform='translate(", path_point(by), ") rotate(", degrees, ")'>", content, "</g>");
}

std::string document(std::string_view title, const std::vector<Panel>& panels,
                     const std::vector<std::string>& notes) {
  std::string content;
  Pixel size{0, 0};
  for (const Panel& panel : panels) {
    content += translated({0, size.y}, panel.content);
    size = {std::max(size.x, panel.width), size.y + panel.height};
  }
  content += "<g class='notes'>";
  for (const std::string& note : notes) {
    content += text_element({kMargin, size.y + kLineHeight / 2}, Anchor::kStart, note);
    size = {std::max(size.x, text_width(note) + 2 * kMargin), size.y + kLineHeight};
  }
  size.y += kMargin;
  return concat("<svg xmlns='http://www.w3.org/2000/svg' role='img' width='", length(size.x), "' height='",
                length(size.y), "' viewBox='0 0 ", path_point(size),
                "' font-family='sans-serif' font-size='13' fill='", kInk, "'><title>", escaped(title),
                "</title>", content, "</g></svg>");
}

}  // namespace pgu::plot
