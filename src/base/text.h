#pragma once

#include <cstdint>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// All text in the core is UTF-8.
namespace pgu {

// Lowers ASCII letters only, so that no locale matters.
std::string lowered(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
// Without the spaces around it.
std::string_view trimmed(std::string_view text);
// One text for all that differ only in letter case, outer spaces or Unicode form, in any locale.
std::string folded(std::string_view text);

// The start of a long text, for messages.
std::string abridged(std::string_view text);
// Removes the first character and returns its code point, which is negative if it is malformed.
int32_t take_character(std::string_view& text);

// Well-formed and without NUL.
bool is_valid_text(std::string_view text);
// The exact match or, failing that, the only match in another letter case.
std::optional<size_t> find_name(std::span<const std::string> names, std::string_view wanted);

// 15 digits. A number in JSON becomes a category by this text, so models depend on it.
std::string number_text(double number);
std::string format_arguments(std::string_view pattern, std::format_args arguments);

template <class T>
auto as_shown(const T& value) -> std::conditional_t<std::floating_point<T>, std::string, const T&> {
  if constexpr (std::floating_point<T>) {
    return number_text(value);
  } else {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): only formatted, at once
  }
}

// std::format, with numbers as number_text writes them, and compiled only once.
template <class... Values>
std::string formatted(std::format_string<decltype(as_shown(std::declval<Values>()))...> pattern,
                      const Values&... values) {
  return [&](const auto&... shown) {
    return format_arguments(pattern.get(), std::make_format_args(shown...));
  }(as_shown(values)...);
}

inline std::string in_quotes(std::string_view name) { return '"' + std::string(name) + '"'; }

// "a, b, c"
template <class Names>
std::string listed(const Names& names) {
  std::string text;
  for (const auto& name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

}  // namespace pgu
