#pragma once

#include <variant>

#include "base/product_limits.h"
#include "fit/options.h"
#include "rows/dataset.h"
#include "sketch/sketch.h"

namespace pgu {

// What a streaming fit works on.
struct StreamedRows {
  Context& context;
  Encoding encoding;
  Moments moments;
  double count;  // see effective_count
};

struct SecondArgument {
  enum class Kind : uint8_t { kNone, kCount, kDistance };

  Kind kind = Kind::kNone;
  std::string_view meaning;
  size_t largest = kMaxClusters;

  static constexpr SecondArgument count(std::string_view meaning, size_t largest = kMaxClusters) {
    return {Kind::kCount, meaning, largest};
  }
};

// All that shared code knows of a method.
struct Method {
  // A fit makes the model's body and its own facts, with "iterations" and "converged".
  using FitRows = Model (*)(const Dataset& data, AppliedOptions& options);
  using FitMoments = Model (*)(StreamedRows rows, AppliedOptions& options);
  // The result is the sketch itself.
  using StartSketch = std::unique_ptr<Sketch> (*)(Context& context, std::shared_ptr<const Layout> layout,
                                                  const FitOptions& options);

  struct Notice {
    std::string_view message;
    std::string_view hint;
  };

  bool takes(std::string_view key) const { return std::ranges::contains(options, key, &OptionSpec::key); }
  // If not, the states of parallel workers combine.
  bool keeps_rows() const { return std::holds_alternative<FitRows>(work); }

  std::string_view name;  // as in model_info
  std::string_view function;
  SecondArgument n;
  std::span<const OptionSpec* const> options;
  std::variant<std::monostate, FitRows, FitMoments, StartSketch> work;
  // Throws if the options disagree with each other, or with this many features; 0 if that is not yet known.
  void (*check)(const FitOptions& options, size_t features) = nullptr;
  bool linear = false;                  // see ReadOptions
  bool prefers_cosine = false;          // see ReadOptions
  bool takes_few_rows = false;          // see Moments
  bool takes_rounded_products = false;  // likewise
  Notice unconverged{
      "its iterations did not settle",
      "The model is usable, but may not be the best. Try another \"seed\", or a smaller second argument."};
};

// A Method::check.
inline void check_covariance_width(const FitOptions& /*options*/, size_t features) {
  require_covariance_width(features);
}

inline void require_fittable_width(const FitOptions& options, size_t features) {
  if (options.method->check != nullptr) options.method->check(options, features);
}

}  // namespace pgu
