#include "features/text_values.h"

#include <charconv>
#include <chrono>

#include "base/error.h"
#include "features/columns.h"

namespace pgu {
namespace {

constexpr int64_t kMicroseconds = 1000000;
constexpr int64_t kDaySeconds = 86400;
constexpr int kLastYear = 5874897;  // of PostgreSQL's dates

// Reads from the front of a text. A failure sticks, so that callers check once at the end.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(trimmed(text)) {}

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }
  void require(bool condition) { failed_ |= !condition; }
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  int digits(size_t least, size_t most, int largest) {
    int value = 0;
    size_t count = 0;
    for (; count < most && at_digit(); ++count, rest_.remove_prefix(1)) value = value * 10 + (rest_[0] - '0');
    require(count >= least && value <= largest);
    return value;
  }
  bool succeeded() const { return !failed_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

// In microseconds since midnight UTC.
int64_t read_time(Cursor& cursor) {
  int64_t seconds = int64_t{cursor.digits(2, 2, 24)} * 3600;
  cursor.require(cursor.take(":"));
  seconds += int64_t{cursor.digits(2, 2, 59)} * 60;
  int64_t fraction = 0;
  if (cursor.take(":")) {
    seconds += cursor.digits(2, 2, 60);
    if (cursor.take(".")) {
      for (int64_t unit = kMicroseconds / 10; cursor.at_digit(); unit /= 10)
        fraction += unit * cursor.digits(1, 1, 9);
    }
  }
  cursor.require(seconds * kMicroseconds + fraction <= kDaySeconds * kMicroseconds);
  const int64_t sign = cursor.take("+") ? -1 : cursor.take("-") ? 1 : 0;
  if (sign == 0) cursor.take("Z");
  for (int64_t unit = 3600; sign != 0 && unit > 0; unit /= 60) {
    if (unit < 3600 && !cursor.take(":") && !cursor.at_digit()) break;
    seconds += sign * unit * cursor.digits(2, 2, 59);
  }
  return seconds * kMicroseconds + fraction;
}

[[noreturn]] void throw_not_a_list(std::string_view text) {
  throw Error(Fault::kBadText,
              formatted("expected numbers such as {{1,2}} or [1,2], got \"{}\"", abridged(text)),
              "To use text as a category, pass a row: the alias of a table or subquery, or ROW(...).");
}

// pgvector's sparsevec, as to_jsonb writes it: {1:0.5,3:2}/4. `entries` is what the braces hold.
bool parse_sparse_list(std::string_view entries, std::string_view width, std::vector<double>& values) {
  const auto is_position = [](std::optional<double> number, double most) {
    return number && *number >= 1 && *number <= most && *number == std::floor(*number);
  };
  const std::optional<double> count = parse_number(width);
  if (!is_position(count, HUGE_VAL)) return false;
  require_feature_count(*count);
  values.assign(static_cast<size_t>(*count), 0);
  while (!entries.empty()) {
    const std::string_view entry = entries.substr(0, entries.find(','));
    entries.remove_prefix(std::min(entry.size() + 1, entries.size()));
    const size_t colon = entry.find(':');
    const std::optional<double> position = parse_number(entry.substr(0, colon));
    const std::optional<double> value = parse_number(entry.substr(colon + 1));
    if (colon == std::string_view::npos || !is_position(position, *count) || !value) return false;
    values[static_cast<size_t>(*position) - 1] = *value;
  }
  return true;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

void parse_number_list(std::string_view text, std::vector<double>& values) {
  values.clear();
  std::string_view rest = trimmed(text);
  if (const size_t end = rest.find("}/"); rest.starts_with('{') && end != std::string_view::npos) {
    if (!parse_sparse_list(rest.substr(1, end - 1), rest.substr(end + 2), values)) throw_not_a_list(text);
    return;
  }
  if (is_bit_string(rest)) {
    require_feature_count(static_cast<double>(rest.size()));
    for (const char bit : rest) values.push_back(bit - '0');
    return;
  }
  const bool bracketed = (rest.starts_with('{') && rest.ends_with('}')) ||
                         (rest.starts_with('[') && rest.ends_with(']')) ||
                         (rest.starts_with('(') && rest.ends_with(')'));
  if (bracketed) rest = trimmed(rest.substr(1, rest.size() - 2));
  for (bool more = !rest.empty(); more;) {
    const size_t comma = bracketed ? rest.find(',') : std::string_view::npos;
    const std::string_view item = trimmed(rest.substr(0, comma));
    const std::optional<double> value = equal_ignoring_case(item, "null") ? kMissing : parse_number(item);
    if (!value) throw_not_a_list(text);
    require_feature_count(static_cast<double>(values.size() + 1));
    values.push_back(*value);
    more = comma != std::string_view::npos;
    if (more) rest.remove_prefix(comma + 1);
  }
}

std::optional<double> parse_money(std::string_view text) {
  Cursor cursor(text);
  const bool bracketed = cursor.take("(");
  bool negative = bracketed || cursor.take("-");
  cursor.take("$");
  negative = negative || cursor.take("-");
  double cents = cursor.digits(1, 3, 999);
  if (cursor.at_digit()) {
    while (cursor.at_digit()) cents = 10 * cents + cursor.digits(1, 1, 9);
  } else {
    while (cursor.take(",")) cents = 1000 * cents + cursor.digits(3, 3, 999);
  }
  cents *= 100;
  if (cursor.take(".")) {
    cents += 10 * cursor.digits(1, 1, 9);
    cents += cursor.digits(0, 1, 9);
  }
  cursor.require(bracketed == cursor.take(")"));
  if (!cursor.succeeded()) return std::nullopt;
  return (negative ? -cents : cents) / 100;
}

TextKind kind_of_text(std::string_view text) {
  if (text.size() > 1 && text[0] == '0' && text.find_first_not_of("0123456789") == std::string_view::npos)
    return TextKind::kCode;
  for (const std::string_view separator : {"-", "/", "."}) {
    Cursor cursor(text.substr(0, text.find_first_of(" T")));
    cursor.digits(1, 4, 9999);
    cursor.require(cursor.take(separator));
    cursor.digits(1, 2, 31);
    cursor.require(cursor.take(separator));
    cursor.digits(1, 4, 9999);
    if (cursor.succeeded()) return TextKind::kDate;
  }
  std::string plain(text);
  std::erase_if(plain, [](char letter) { return letter == ',' || letter == '$' || letter == '%'; });
  return parse_number(plain)       ? TextKind::kNumber
         : parse_time_of_day(text) ? TextKind::kDate
                                   : TextKind::kWords;
}

bool is_bit_string(std::string_view text) {
  return text.size() >= (text.starts_with('0') ? 8 : 16) &&
         text.find_first_not_of("01") == std::string_view::npos;
}

std::string instant_text(double seconds) {
  constexpr double kYear10000 = 253402300800;
  if (!(std::abs(seconds) < kYear10000)) return number_text(seconds);
  const std::chrono::sys_seconds time{std::chrono::seconds(std::llround(seconds))};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  return formatted("{:04}-{:02}-{:02}{}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                   static_cast<unsigned>(date.day()),
                   time == day ? "" : " " + time_text(static_cast<double>((time - day).count())));
}

std::string time_text(double seconds) {
  const int64_t whole = (std::llround(std::fmod(seconds, kDaySeconds)) + kDaySeconds) % kDaySeconds;
  return formatted("{:02}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::optional<double> parse_instant(std::string_view text) {
  if (equal_ignoring_case(text, "infinity") || equal_ignoring_case(text, "-infinity")) return kMissing;
  const bool before_christ = text.ends_with(" BC");
  Cursor cursor(text.substr(0, text.size() - (before_christ ? 3 : 0)));
  const int year = cursor.digits(4, 7, kLastYear);
  cursor.require(cursor.take("-"));
  const int month = cursor.digits(2, 2, 12);
  cursor.require(cursor.take("-"));
  const int day = cursor.digits(2, 2, 31);
  const int64_t time = cursor.take("T") || cursor.take(" ") ? read_time(cursor) : 0;
  if (!cursor.succeeded()) return std::nullopt;
  // The calendar repeats after 400 years, and std::chrono ends at the year 32767.
  constexpr int kCycleYears = 400;
  constexpr int64_t kCycleDays = 146097;
  const int signed_year = before_christ ? 1 - year : year;
  const auto date = std::chrono::year(signed_year % kCycleYears) / month / day;
  if (!date.ok()) return std::nullopt;
  const int64_t days =
      std::chrono::sys_days(date).time_since_epoch().count() + signed_year / kCycleYears * kCycleDays;
  return (static_cast<double>(days * kDaySeconds) * kMicroseconds + static_cast<double>(time)) /
         kMicroseconds;
}

std::optional<double> parse_time_of_day(std::string_view text) {
  Cursor cursor(text);
  const int64_t time = read_time(cursor);
  if (!cursor.succeeded()) return std::nullopt;
  return static_cast<double>(time) / kMicroseconds;
}

}  // namespace pgu
