#pragma once

#include <cmath>
#include <exception>
#include <string>
#include <utility>

#include "base/product_limits.h"
#include "base/text.h"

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

// `what` completes "could not ...".
[[noreturn]] inline void throw_unsolved(std::string_view what) {
  throw Error(Fault::kUnsolved, formatted("could not {}", what),
              "Try another \"seed\", fewer components, or fewer features that repeat each other.");
}

inline double require_finite(double result) {
  if (std::isfinite(result)) return result;
  throw Error(
      Fault::kOutOfRange, "expected a finite result, got an overflow",
      "The values are too far apart for double precision. Rescale the features, or filter extreme rows out.");
}

}  // namespace pgu
