#pragma once

#include <cmath>
#include <exception>
#include <locale>
#include <sstream>
#include <string>
#include <utility>

#include "base/product_limits.h"

namespace pgu {

// Each kind has its own SQLSTATE; see pg/guard.cpp.
enum class Fault {
  kBadParameter,
  kBadData,
  kBadText,
  kWrongType,
  kMissingColumn,
  kDuplicateColumn,
  kMissingValue,
  kOutOfRange,
  kUnsolved,
  kDamaged,
  kLimit,
  kMemorySetting,
  kUnreadableFile,
  kUnsupported,
};

// A mistake that the user can mend. `message` says what was expected and what came, `hint` the way out.
class Error : public std::exception {
 public:
  Error(Fault fault, std::string message, std::string hint)
      : fault_(fault), message_(std::move(message)), hint_(std::move(hint)) {}

  Fault fault() const { return fault_; }
  const char* what() const noexcept override { return message_.c_str(); }
  const std::string& hint() const { return hint_; }

 private:
  Fault fault_;
  std::string message_;
  std::string hint_;
};

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(15);
  text.exceptions(std::ios::badbit);  // or a failed allocation would cut the text short
  (text << ... << parts);
  return text.str();
}

inline std::string in_quotes(std::string_view name) { return '"' + std::string(name) + '"'; }

// "a, b, c"
template <class Names>
std::string listed(const Names& names) {
  std::string text;
  for (const auto& name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

inline void require_covariance_width(size_t features, const char* hint = "Use fewer features.") {
  if (features <= kMaxCovarianceFeatures) return;
  throw Error(
      Fault::kLimit,
      concat("expected at most ", kMaxCovarianceFeatures, " features for a covariance, got ", features),
      hint);
}

// `what` completes "could not ...".
[[noreturn]] inline void throw_unsolved(std::string_view what) {
  throw Error(Fault::kUnsolved, concat("could not ", what),
              "Try another \"seed\", fewer components, or fewer features that repeat each other.");
}

inline double require_finite(double result) {
  if (std::isfinite(result)) return result;
  throw Error(
      Fault::kOutOfRange, "expected a finite result, got an overflow",
      "The values are too far apart for double precision. Rescale the features, or filter extreme rows out.");
}

}  // namespace pgu
