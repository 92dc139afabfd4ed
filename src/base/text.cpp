#include "base/text.h"

#include <utf8proc.h>
#include <algorithm>
#include <memory>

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

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpaces);
  return first == std::string_view::npos ? ""
                                         : text.substr(first, text.find_last_not_of(kSpaces) + 1 - first);
}

std::string folded(std::string_view text) {
  if (text.empty()) return {};
  uint8_t* bytes = nullptr;
  const auto length =
      utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                                  UTF8PROC_CASEFOLD | UTF8PROC_IGNORE));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (length < 0) throw std::bad_alloc();  // The text is well-formed.
  return std::string(trimmed({reinterpret_cast<const char*>(bytes), static_cast<size_t>(length)}));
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
