#include "base/text.h"

#include <utf8proc.h>
#include <algorithm>

namespace pgu {
namespace {

char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

}  // namespace

std::string lowered(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::string abridged(std::string_view text) {
  constexpr size_t kMostBytes = 64;
  if (text.size() <= kMostBytes) return std::string(text);
  size_t length = 0;
  for (std::string_view rest = text; text.size() - rest.size() <= kMostBytes; take_character(rest))
    length = text.size() - rest.size();
  return std::string(text.substr(0, length)) + "...";
}

int32_t take_character(std::string_view& text) {
  int32_t code = -1;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(std::max<ptrdiff_t>(length, 1));
  return code;
}

bool is_valid_text(std::string_view text) {
  while (!text.empty()) {
    if (take_character(text) <= 0) return false;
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

std::string number_text(double number) { return std::format("{:.15g}", number); }

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace pgu
