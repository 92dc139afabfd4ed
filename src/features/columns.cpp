#include "features/columns.h"

#include <cmath>
#include <numbers>
#include <ranges>

#include "base/error.h"

namespace pgu {

void require_same_srid(const Column& expected, std::optional<int32_t> srid) {
  if (!expected.srid || !srid || expected.srid == srid) return;
  throw Error(Fault::kBadData,
              formatted("expected points of SRID {}, got one of SRID {}", *expected.srid, *srid),
              *srid == 0 ? "Name the point's reference system with ST_SetSRID."
                         : "Convert the points with ST_Transform.");
}

void throw_refusals(const std::vector<Refusal>& refusals) {
  std::string message;
  std::vector<std::string> names;
  std::vector<std::string> codes;
  for (const Refusal& refusal : refusals) {
    message += formatted("{}column \"{}\" {}", message.empty() ? "" : "; ", refusal.column, refusal.problem);
    names.push_back(in_quotes(refusal.column));
    if (refusal.may_be_category) codes.push_back(names.back());
  }
  const char* them = names.size() == 1 ? "it" : "them";
  throw Error(
      refusals.front().fault, message,
      formatted("Cast {} in a subquery, or leave {} out with the option {{\"exclude\": [{}]}}.{}", them, them,
                listed(names),
                codes.empty() ? "" : formatted(" For codes, use {{\"categories\": [{}]}}.", listed(codes))));
}

constexpr double kRadiansPerSecond = 2 * std::numbers::pi / 86400;

std::array<double, 2> clock_point(double seconds) {
  return {std::cos(seconds * kRadiansPerSecond), std::sin(seconds * kRadiansPerSecond)};
}

double clock_seconds(double cosine, double sine) { return std::atan2(sine, cosine) / kRadiansPerSecond; }

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  return {std::from_range, columns | std::views::transform(&Column::name)};
}

}  // namespace pgu
