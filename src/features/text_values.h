#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Features written as text. Nothing here depends on a locale or a setting.
namespace pgu {

// A decimal number, NaN or Infinity, with spaces around it.
std::optional<double> parse_number(std::string_view text);

// "{1,2}", "[1,2]", "(1,2)", the sparse "{1:1,2:2}/2", or one number. NULL is a missing value.
void parse_number_list(std::string_view text, std::vector<double>& values);

// An amount as the C locale writes it, such as -$1,234.50. Other locales swap the separators, and are
// refused.
std::optional<double> parse_money(std::string_view text);

// What the text of a category would rather be.
enum class TextKind : uint8_t { kWords, kNumber, kDate, kCode };
// Numbers and dates as people write them. Digits with a leading zero are a code.
TextKind kind_of_text(std::string_view text);

// As PostgreSQL writes a bit string. Short ones pass for numbers.
bool is_bit_string(std::string_view text);

// The inverses of parse_instant and parse_time_of_day, to the second. Midnight is left out of a date.
std::string instant_text(double seconds);
std::string time_text(double seconds);

// An ISO 8601 date or timestamp, as seconds since 1970. Without an offset it is taken as UTC.
std::optional<double> parse_instant(std::string_view text);

// "12:30:00", with an optional offset, as seconds since midnight UTC.
std::optional<double> parse_time_of_day(std::string_view text);

}  // namespace pgu
