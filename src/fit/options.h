#pragma once

#include <memory>
#include <optional>

#include "base/value.h"
#include "data/layout.h"
#include "model/mixture.h"
#include "model/model.h"

namespace pgu {

struct Method;

enum class Rotation : uint8_t { kVarimax, kNone };
constexpr std::array<std::string_view, 2> kRotationNames = {"varimax", "none"};

// The arguments of a fit, checked. What is absent is for the method to choose.
struct FitOptions {
  const Method* method = nullptr;
  std::optional<size_t> n;
  std::optional<double> radius;  // in place of n
  uint64_t seed = 0;
  ReadOptions read;
  std::vector<std::string>
      given;  // the keys of the seed and the method's own options that were given, or inherited

  std::optional<size_t> k_min;
  std::optional<size_t> k_max;
  std::optional<size_t> restarts;
  std::optional<size_t> max_iter;
  std::optional<double> tol;
  Matrix init_centers;                     // in original units; no rows if absent
  std::vector<std::string> init_features;  // their names, if they come from a model of named rows
  Covariance covariance = Covariance::kFull;
  std::optional<double> variance;
  bool whiten = false;
  Rotation rotation = Rotation::kVarimax;
  std::optional<size_t> neighbors;
  std::optional<size_t> min_samples;
  std::optional<size_t> landmarks;
  std::optional<size_t> rows;
};

// `given` is an object or null. A string under "init" holds the bytes of a model.
FitOptions parse_options(const Method& method, std::optional<double> n, const Value& given, const Poll& poll);

}  // namespace pgu
