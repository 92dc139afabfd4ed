#include "pg/input/numbers.h"

#include "base/error.h"
#include "features/text_values.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

constexpr double kMicroseconds = 1e6;
constexpr int64_t kEpochDays = POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE;
// The cast to numeric asks lc_monetary, which a model must not.
constexpr double kCentsPerUnit = 100;

// The short on-disk form of numeric, which pg_upgrade keeps stable: a 16-bit header, then digits in base
// 10,000. A whole number below 2^53, times or over an exact power of ten, rounds just as the decimal does.
std::optional<double> short_numeric(std::string_view bytes) {
  constexpr std::array<double, 6> kPowers = {1, 1e4, 1e8, 1e12, 1e16, 1e20};
  const auto header = load_unaligned<uint16_t>(bytes.data());
  const size_t digits = bytes.size() / 2 - 1;
  if ((header & 0xC000) != 0x8000 || digits > 4) return std::nullopt;
  int64_t whole = 0;
  for (size_t i = 1; i <= digits; ++i) whole = whole * 10000 + load_unaligned<int16_t>(bytes.data() + 2 * i);
  const int power = (header & 0x3F) - (header & 0x40) - static_cast<int>(digits) + 1;
  if (whole >= int64_t{1} << 53 || std::abs(power) >= static_cast<int>(kPowers.size())) return std::nullopt;
  const double size =
      power >= 0 ? static_cast<double>(whole) * kPowers[power] : static_cast<double>(whole) / kPowers[-power];
  return (header & 0x2000) != 0 ? -size : size;
}

double interval_seconds(const Interval& interval) {
  // From PostgreSQL 17 these are the infinities.
  if ((interval.month == INT32_MAX && interval.time == INT64_MAX) ||
      (interval.month == INT32_MIN && interval.time == INT64_MIN)) {
    return kMissing;
  }
  const int years = interval.month / MONTHS_PER_YEAR;
  const double days =
      DAYS_PER_YEAR * years + DAYS_PER_MONTH * (interval.month % MONTHS_PER_YEAR) + interval.day;
  return (days * SECS_PER_DAY * kMicroseconds + static_cast<double>(interval.time)) / kMicroseconds;
}

double interval_in_style(const char* text, int style) {
  struct Restore {
    int style;
    ~Restore() { IntervalStyle = style; }
  } const restore{std::exchange(IntervalStyle, style)};
  return interval_seconds(*DatumGetIntervalP(call_postgres([&] {
    return DirectFunctionCall3(interval_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid),
                               Int32GetDatum(-1));
  })));
}

double timestamp_seconds(Timestamp time) {
  int64_t since_1970 = 0;
  if (TIMESTAMP_NOT_FINITE(time)) return kMissing;
  if (__builtin_add_overflow(time, kEpochDays * USECS_PER_DAY, &since_1970)) {
    return static_cast<double>(time) / kMicroseconds + kEpochDays * SECS_PER_DAY;
  }
  return static_cast<double>(since_1970) / kMicroseconds;
}

}  // namespace

double numeric_to_double(Datum numeric) {
  if (const std::optional<double> value = short_numeric(content_bytes(numeric))) return *value;
  const double value =
      call_postgres([&] { return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, numeric)); });
  // A number too large for a double is out of range, not missing.
  const bool overflowed = std::isinf(value) && !numeric_is_inf(detoasted<NumericData>(numeric));
  return overflowed ? std::copysign(std::numeric_limits<double>::max(), value) : value;
}

double number_to_double(Form form, Datum datum) {
  switch (form) {
    case Form::kInt2:
      return DatumGetInt16(datum);
    case Form::kInt4:
      return DatumGetInt32(datum);
    case Form::kInt8:
      return static_cast<double>(DatumGetInt64(datum));
    case Form::kFloat4:
      return DatumGetFloat4(datum);
    case Form::kFloat8:
      return DatumGetFloat8(datum);
    case Form::kNumeric:
      return numeric_to_double(datum);
    case Form::kMoney:
      return static_cast<double>(DatumGetInt64(datum)) / kCentsPerUnit;
    case Form::kDate:
      return DATE_NOT_FINITE(DatumGetDateADT(datum))
                 ? kMissing
                 : static_cast<double>((DatumGetDateADT(datum) + kEpochDays) * SECS_PER_DAY);
    case Form::kTimestamp:
      return timestamp_seconds(DatumGetTimestamp(datum));
    case Form::kTime:
      return static_cast<double>(DatumGetTimeADT(datum)) / kMicroseconds;
    case Form::kTimeWithZone:
      return static_cast<double>(DatumGetTimeTzADTP(datum)->time +
                                 DatumGetTimeTzADTP(datum)->zone * USECS_PER_SEC) /
             kMicroseconds;
    case Form::kInterval:
      return interval_seconds(*DatumGetIntervalP(datum));
    default:
      return DatumGetBool(datum) ? 1 : 0;
  }
}

std::optional<double> text_to_double(Unit unit, std::string_view text) {
  if (unit == Unit::kInstant) return parse_instant(text);
  if (unit == Unit::kTimeOfDay || unit == Unit::kClock) return parse_time_of_day(text);
  if (const std::optional<double> number = parse_number(text)) return number;
  if (unit == Unit::kMoney) return parse_money(text);
  if (unit != Unit::kInterval) return std::nullopt;
  // The two ways to read an interval differ in whether a leading minus applies to all fields.
  const char* input = to_server_text(text);
  const double seconds = interval_in_style(input, INTSTYLE_POSTGRES);
  if (std::isnan(seconds) || seconds == interval_in_style(input, INTSTYLE_SQL_STANDARD)) return seconds;
  throw Error(Fault::kBadText,
              formatted("expected an interval that reads the same in every IntervalStyle, got \"{}\"",
                        abridged(text)),
              "Give each field a sign, as in \"-1 days -02:00:00\", or pass seconds.");
}

}  // namespace pgu::pg
