#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pgu::rules {

// A column that rules may test. In a row, its slot holds a number, or the code of a value's text; NaN is
// NULL.
struct RuleColumn {
  // How it is written in SQL.
  enum class Kind : uint8_t {
    kNumber,
    kMoney,
    kDate,
    kTimestamp,
    kTimestampWithZone,
    kTime,
    kSeconds,
    kBoolean,
    kText
  };

  bool is_category() const { return kind >= Kind::kBoolean; }

  std::string name;
  Kind kind = Kind::kNumber;
  bool folds = false;
  // Of a category: its values in order, each in all of its spellings, and the value that each code spells.
  std::vector<std::vector<std::string>> values;
  std::map<double, size_t> value_of_code;
};

// A test of one column.
struct Condition {
  // A category's slot holds the position of its value here.
  bool holds(double value) const {
    if (std::isnan(value)) return takes_null;
    return members.empty() ? (value < threshold) == is_below : members[static_cast<size_t>(value)];
  }

  size_t column = 0;
  bool takes_null = false;
  double threshold = 0;  // infinite if only NULL matters
  bool is_below = false;
  std::vector<bool> members;
};

// Conditions joined by AND and OR. Without NOT, SQL's NULL acts as false. It starts as true.
struct Rule {
  enum class Kind : uint8_t { kCondition, kAll, kAny };

  bool holds(const double* row) const;

  Kind kind = Kind::kAll;
  Condition condition;
  std::vector<Rule> parts;
};

// The roundest threshold above `low` and at most `high`, as people would write one for this column. Nothing
// if SQL could not say it exactly.
std::optional<double> roundest(RuleColumn::Kind kind, double low, double high);

// Means the same on any server, under any settings.
std::string sql_of(const Rule& rule, const std::vector<RuleColumn>& columns);

}  // namespace pgu::rules
