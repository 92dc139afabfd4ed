#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// All text in the core is UTF-8.
namespace pgu {

// Lowers ASCII letters only, so that no locale matters.
std::string lowered(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);
// The start of a long text, for messages.
std::string abridged(std::string_view text);
// Well-formed and without NUL.
bool is_valid_text(std::string_view text);
// The exact match or, failing that, the only match in another letter case.
std::optional<size_t> find_name(std::span<const std::string> names, std::string_view wanted);

}  // namespace pgu
