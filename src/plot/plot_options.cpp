#include "plot/plot_options.h"

#include "fit/known_members.h"
#include "fit/option.h"
#include "plot/svg.h"

namespace pgu::plot {
namespace {

constexpr OptionSpec kWidth{.key = "width", .least = 200, .most = 4000, .example = "800"};
constexpr OptionSpec kHeight{.key = "height", .least = 200, .most = 4000, .example = "600"};
// A picture grows to hold its texts, so they need a bound.
constexpr double kWidestText = 800;

std::optional<double> length_in(const Value::Object& members, const OptionSpec& spec) {
  const Value* value = find_member(members, spec.key);
  if (value == nullptr) return std::nullopt;
  return OptionValue(spec.key, *value).number(spec);
}

std::optional<std::string> text_in(const Value::Object& members, std::string_view key) {
  const Value* value = find_member(members, key);
  if (value == nullptr) return std::nullopt;
  if (value->as<std::string>() == nullptr) OptionValue(key, *value).reject("a string", "\"Spending\"");
  return shortened(*value->as<std::string>(), kWidestText);
}

}  // namespace

PlotOptions PlotOptions::parse(std::string_view function, const Value& given) {
  const Value::Object members =
      known_members(function, {kWidth.key, kHeight.key, "title", "x_label", "y_label"}, given);
  return {text_in(members, "title"), text_in(members, "x_label"), text_in(members, "y_label"),
          length_in(members, kWidth), length_in(members, kHeight)};
}

}  // namespace pgu::plot
