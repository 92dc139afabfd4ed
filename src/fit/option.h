#pragma once

#include <cfloat>
#include <cstdint>
#include <optional>
#include <span>

#include "base/value.h"

namespace pgu {

struct FitOptions;
class OptionValue;

// One row of a method's table of options. It drives parsing, the default, the echo in model_info, and errors.
struct OptionSpec {
  enum class Kind : uint8_t { kWhole, kShare, kFlag, kChoice, kAmount };

  std::string_view key;
  Kind kind = Kind::kWhole;
  double least = 0;
  double most = 1;
  std::span<const std::string_view> choices;
  std::string_view example = "10";
  std::optional<double> fallback;  // absent if the default depends on the rows
  // For an option that is no single number, flag or choice.
  void (*parse)(const OptionValue& value, FitOptions& options) = nullptr;
};

// T is what the method reads it as.
template <class T>
struct Option : OptionSpec {};

constexpr Option<size_t> count_option(std::string_view key, double least, double most,
                                      std::optional<double> fallback = {}) {
  return {{.key = key, .least = least, .most = most, .fallback = fallback}};
}

// From 0 to 1. Any `least` above 0 only rules out 0.
constexpr Option<double> share_option(std::string_view key, double least, std::string_view example,
                                      std::optional<double> fallback = {}) {
  return {{.key = key,
           .kind = OptionSpec::Kind::kShare,
           .least = least,
           .example = example,
           .fallback = fallback}};
}

// Any number above 0.
constexpr Option<double> amount_option(std::string_view key, std::string_view example) {
  return {
      {.key = key, .kind = OptionSpec::Kind::kAmount, .least = DBL_MIN, .most = DBL_MAX, .example = example}};
}

// It is off by default.
constexpr Option<bool> flag_option(std::string_view key) {
  return {{.key = key, .kind = OptionSpec::Kind::kFlag, .fallback = 0}};
}

// The first choice is the default.
template <class Enum>
constexpr Option<Enum> choice_option(std::string_view key, std::span<const std::string_view> names) {
  return {{.key = key, .kind = OptionSpec::Kind::kChoice, .choices = names, .fallback = 0}};
}

// A single value stands for a list of one.
inline std::span<const Value> items_of(const Value& value) {
  return value.as<Value::List>() != nullptr ? *value.as<Value::List>() : std::span(&value, 1);
}

// What a user gave for one option. Each reader throws unless the value is of its kind.
class OptionValue {
 public:
  OptionValue(std::string_view key, const Value& value) : key_(key), value_(value) {}

  const Value& value() const { return value_; }
  [[noreturn]] void reject(std::string_view expected, std::string_view example) const;
  // A flag is 0 or 1, and a choice its position.
  double number(const OptionSpec& spec) const;
  size_t choice(std::span<const std::string_view> names) const;
  std::vector<std::string> names() const;

 private:
  std::string_view key_;
  const Value& value_;
};

}  // namespace pgu
