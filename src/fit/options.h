#pragma once

#include <map>

#include "fit/option.h"
#include "model/model.h"

namespace pgu {

struct Method;

// Options for a method's table. All methods take "seed" and the other options for reading rows.
extern const OptionSpec kMetricOption;
extern const OptionSpec kInitOption;

// The arguments of a fit, checked.
struct FitOptions {
  template <class T>
  std::optional<T> given(const Option<T>& option) const {
    const auto found = numbers.find(option.key);
    return found != numbers.end() ? std::optional(static_cast<T>(found->second)) : std::nullopt;
  }
  template <class T>
  T operator[](const Option<T>& option) const {
    return given(option).value_or(static_cast<T>(option.fallback.value_or(0)));
  }

  const Method* method = nullptr;
  std::optional<size_t> n;
  std::optional<double> distance;  // in place of n
  uint64_t seed = 0;
  ReadOptions read;
  std::map<std::string_view, double> numbers;  // given or inherited, by key
  Matrix init_centers;                         // in original units; no rows if absent
  std::vector<std::string> init_features;      // their names, if they come from a model of named rows
  std::shared_ptr<const Model> init_model;     // if they come from a model
};

// `given` is an object or null. A string under "init" holds the bytes of a model.
FitOptions parse_options(const Method& method, std::optional<double> n, const Value& given, const Poll& poll);

// The options as one group's fit applies them. What it uses is echoed in model_info.
class AppliedOptions {
 public:
  explicit AppliedOptions(const FitOptions& options) : options_(options) {}

  const FitOptions& operator*() const { return options_; }
  const FitOptions* operator->() const { return &options_; }

  template <class T>
  T use(const Option<T>& option) {
    return record(option, options_[option]);
  }
  // For an option that most fits do without, and that is not echoed then.
  template <class T>
  T use_if_given(const Option<T>& option) {
    return options_.given(option) ? use(option) : options_[option];
  }
  // For a default that depends on the rows.
  template <class T>
  T use(const Option<T>& option, std::type_identity_t<T> fallback) {
    return record(option, options_.given(option).value_or(fallback));
  }
  template <class T>
  T record(const Option<T>& option, std::type_identity_t<T> value) {
    applied_[option.key] = static_cast<double>(value);
    return value;
  }
  Value::Object echo() const;

 private:
  const FitOptions& options_;
  std::map<std::string_view, double> applied_;
};

}  // namespace pgu
