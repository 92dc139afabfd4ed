#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "data/dataset.h"
#include "data/scatter.h"
#include "fit/options.h"
#include "model/model.h"

namespace pgu {

// What a streaming fit works on.
struct Summary {
  Context& context;
  Encoding encoding;
  Moments moments;
  double count;  // see effective_count
};

// A fit sets the model's body, its own facts (with iterations and converged) and its own applied options.
struct Method {
  std::string_view name;  // as in model_info
  std::string_view function;
  std::string_view n_means;
  size_t largest_n;  // 0 if n is a radius
  std::array<std::string_view, 8> options;
  // At most one of these. With neither, the result is the sketch itself.
  Model (*fit_rows)(const Dataset& data, const FitOptions& options) = nullptr;
  Model (*fit_summary)(Summary summary, const FitOptions& options) = nullptr;

  // For the notice of a fit that has not converged.
  std::string_view unconverged = "its iterations did not settle";
  std::string_view unconverged_hint =
      "The model is usable, but may not be the best. Try another \"seed\", or a smaller second argument.";

  bool takes(std::string_view option) const {
    return std::find(options.begin(), options.end(), option) != options.end();
  }
};

// Throws if a fit with these options needs a covariance, and that would be too large. Cheap enough for each
// group.
void require_fittable_width(const FitOptions& options, size_t features);

// `name` must be in the table.
const Method& method_named(std::string_view name);

}  // namespace pgu
