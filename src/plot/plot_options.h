#pragma once

#include <optional>
#include <string>

#include "base/value.h"

namespace pgu::plot {

// What a user may set in any plot.
struct PlotOptions {
  // `given` is null or an object. Errors name `function`.
  static PlotOptions parse(std::string_view function, const Value& given);

  std::optional<std::string> title;
  std::optional<std::string> x_label;
  std::optional<std::string> y_label;
  // Of the whole picture.
  std::optional<double> width;
  std::optional<double> height;
};

}  // namespace pgu::plot
