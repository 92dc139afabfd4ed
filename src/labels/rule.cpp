#include "labels/rule.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "features/text_values.h"

namespace pgu::rules {
namespace {

using Kind = RuleColumn::Kind;

constexpr double kDay = 86400;

std::string enclosed(std::string_view text, char mark) {
  std::string result(1, mark);
  for (const char letter : text)
    result.append(letter == mark || (letter == '\\' && mark == '\'') ? 2 : 1, letter);
  return result + mark;
}

// A plain literal with a backslash would depend on standard_conforming_strings.
std::string literal(std::string_view text) { return (text.contains('\\') ? "E" : "") + enclosed(text, '\''); }

std::string comparison(const Condition& condition, Kind kind, const std::string& name) {
  const char* sign = condition.is_below ? "<" : ">=";
  const double value = condition.threshold;
  switch (kind) {
    case Kind::kMoney:
      return formatted("{}::numeric {} {}", name, sign, value);
    case Kind::kDate:
    case Kind::kTimestamp:
      return formatted("{} {} '{}'", name, sign, instant_text(value));
    case Kind::kTimestampWithZone:
      return formatted("{} {} '{} {}+00'", name, sign, instant_text(std::floor(value / kDay) * kDay),
                       time_text(value));
    case Kind::kTime:
      return formatted("{} {} '{}'", name, sign, time_text(value));
    case Kind::kSeconds:
      return formatted("extract(epoch FROM {}) {} {}", name, sign, value);
    default:
      return formatted("{} {} {}", name, sign, value);
  }
}

// Lists the values that pass or those that fail, whichever are fewer.
std::string membership(const Condition& condition, const RuleColumn& column, const std::string& name) {
  const bool lists_members = 2 * std::ranges::count(condition.members, true) <= std::ssize(condition.members);
  std::vector<std::string> texts;
  for (size_t value = 0; value < column.values.size(); ++value) {
    if (condition.members[value] != lists_members) continue;
    for (const std::string& spelling : column.values[value])
      texts.push_back(column.kind == Kind::kBoolean ? spelling : literal(spelling));
  }
  if (texts.size() == 1) return formatted("{} {} {}", name, lists_members ? "=" : "<>", texts.front());
  return formatted("{} {}IN ({})", name, lists_members ? "" : "NOT ", listed(texts));
}

std::string condition_sql(const Condition& condition, const RuleColumn& column, bool in_all) {
  const std::string name = enclosed(column.name, '"');
  const bool is_about_null = column.is_category()
                                 ? !std::ranges::contains(condition.members, !condition.members.front())
                                 : std::isinf(condition.threshold);
  if (is_about_null) return name + (condition.takes_null ? " IS NULL" : " IS NOT NULL");
  std::string test =
      column.is_category() ? membership(condition, column, name) : comparison(condition, column.kind, name);
  if (!condition.takes_null) return test;
  test += formatted(" OR {} IS NULL", name);
  return in_all ? "(" + test + ")" : test;
}

// The whole is written as a part of an AND, so that it can be pasted beside other conditions.
std::string nested_sql(const Rule& rule, const std::vector<RuleColumn>& columns, bool in_all) {
  if (rule.kind == Rule::Kind::kCondition)
    return condition_sql(rule.condition, columns[rule.condition.column], in_all);
  if (rule.parts.size() <= 1)
    return rule.parts.empty() ? "true" : nested_sql(rule.parts.front(), columns, in_all);
  const bool is_all = rule.kind == Rule::Kind::kAll;
  std::string text;
  for (const Rule& part : rule.parts)
    text += (text.empty() ? "" : is_all ? " AND " : " OR ") + nested_sql(part, columns, is_all);
  return is_all == in_all ? text : "(" + text + ")";
}

std::optional<double> roundest_number(double low, double high) {
  constexpr int kMostDigits = 15;
  if (low < 0 && high >= 0) return 0.0;
  // Past this, a double does not tell every bigint from its neighbors.
  low = std::max(low, -1e15);
  high = std::min(high, 1e15);
  if (!(low < high)) return std::nullopt;
  const int top = static_cast<int>(std::floor(std::log10(std::max(std::abs(low), std::abs(high)))));
  for (int power = top; power > top - kMostDigits + 1 && power > -30; --power) {
    for (const double factor : {5, 1}) {
      const double step = factor * std::pow(10.0, power);
      // Through its text, so that it is the number that SQL will read.
      const double value =
          parse_number(number_text(step * std::round(std::midpoint(low, high) / step))).value_or(low);
      const double next = parse_number(number_text(value + step)).value_or(low);
      if (value > low && value <= high) return value;
      if (next > low && next <= high) return next;
    }
  }
  return std::nullopt;
}

// The start of a year, a month, a day, an hour, a minute or a second.
std::optional<double> roundest_moment(double low, double high, double shortest) {
  const std::string date = instant_text(std::floor(high / kDay) * kDay);
  for (const std::string& start : {date.substr(0, 4) + "-01-01", date.substr(0, 7) + "-01"}) {
    if (const double value = parse_instant(start).value_or(low); value > low) return value;
  }
  for (const double step : {kDay, 3600.0, 900.0, 60.0, 1.0}) {
    if (const double value = std::floor(high / step) * step; step >= shortest && value > low) return value;
  }
  return std::nullopt;
}

}  // namespace

bool Rule::holds(const double* row) const {
  if (kind == Kind::kCondition) return condition.holds(row[condition.column]);
  const auto part_holds = [row](const Rule& part) { return part.holds(row); };
  return kind == Kind::kAll ? std::ranges::all_of(parts, part_holds) : std::ranges::any_of(parts, part_holds);
}

std::optional<double> roundest(Kind kind, double low, double high) {
  constexpr double kYear1 = -62135596800;
  constexpr double kYear9999 = 253370764800;
  if (kind < Kind::kDate || kind > Kind::kTime) return roundest_number(low, high);
  high = std::min(high, kind == Kind::kTime ? kDay - 1 : kYear9999);
  if (high < kYear1 || !(low < high)) return std::nullopt;
  return roundest_moment(low, high, kind == Kind::kDate ? kDay : 1);
}

std::string sql_of(const Rule& rule, const std::vector<RuleColumn>& columns) {
  return nested_sql(rule, columns, true);
}

}  // namespace pgu::rules
