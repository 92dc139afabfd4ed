#include "fit/option.h"

#include "base/error.h"

namespace pgu {

void OptionValue::reject(std::string_view expected, std::string_view example) const {
  throw Error(Fault::kBadParameter,
              formatted("option \"{}\" expects {}, got {}", key_, expected, value_.describe()),
              formatted("For example: {{\"{}\": {}}}.", key_, example));
}

double OptionValue::number(const OptionSpec& spec) const {
  if (spec.kind == OptionSpec::Kind::kChoice) return static_cast<double>(choice(spec.choices));
  if (spec.kind == OptionSpec::Kind::kFlag) {
    if (value_.as<bool>() == nullptr) reject("true or false", "true");
    return *value_.as<bool>() ? 1 : 0;
  }
  const bool whole = spec.kind == OptionSpec::Kind::kWhole;
  const auto* number = value_.as<double>();
  if (number != nullptr && *number >= spec.least && *number <= spec.most &&
      (!whole || *number == std::floor(*number)))
    return *number;
  if (spec.kind == OptionSpec::Kind::kAmount) reject("a number above 0", spec.example);
  reject(whole             ? formatted("a whole number from {} to {}", spec.least, spec.most)
         : spec.least == 0 ? "a number from 0 to 1"
                           : "a number above 0 and at most 1",
         spec.example);
}

size_t OptionValue::choice(std::span<const std::string_view> names) const {
  const auto* text = value_.as<std::string>();
  for (size_t i = 0; i < names.size() && text != nullptr; ++i) {
    if (equal_ignoring_case(names[i], *text)) return i;
  }
  reject("one of " + listed(names), in_quotes(names.back()));
}

std::vector<std::string> OptionValue::names() const {
  std::vector<std::string> names;
  for (const Value& item : items_of(value_)) {
    const auto* name = item.as<std::string>();
    if (name == nullptr && item.as<double>() == nullptr)
      reject("an array of column names", R"(["age", "income"])");
    names.push_back(name != nullptr ? *name : item.describe());
  }
  return names;
}

}  // namespace pgu
