#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace pgu {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool continues_character(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }

}  // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](char a, char b) { return lower(a) == lower(b); });
}

std::string abridged(std::string_view text) {
  size_t length = 64;
  if (text.size() <= length) return std::string(text);
  while (length > 0 && continues_character(text[length])) --length;
  return std::string(text.substr(0, length)) + "...";
}

bool is_valid_text(std::string_view text) {
  constexpr std::array<uint32_t, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<uint8_t>(text[at++]);
    const int length = std::countl_one(lead);
    if (lead == 0 || length == 1 || length > 4) return false;
    uint32_t code = lead & (0x7FU >> length);
    for (int i = 1; i < length; ++i, ++at) {
      if (at == text.size() || !continues_character(text[at])) return false;
      code = code << 6 | (static_cast<uint8_t>(text[at]) & 0x3FU);
    }
    if (code < kLeastCode[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

std::optional<size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  std::optional<size_t> loose;
  size_t loose_matches = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == wanted) return i;
    if (equal_ignoring_case(names[i], wanted)) {
      loose = i;
      ++loose_matches;
    }
  }
  return loose_matches == 1 ? loose : std::nullopt;
}

}  // namespace pgu
