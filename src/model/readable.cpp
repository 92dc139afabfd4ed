#include "model/readable.h"

#include <algorithm>
#include <ranges>
#include "features/text_values.h"

namespace pgu {

namespace {

// A time on a dial takes two values.
std::string quantity_text(Unit unit, const double* values) {
  constexpr double kDay = 86400;
  const double value = values[0];
  switch (unit) {
    case Unit::kInstant:
      return instant_text(value);
    case Unit::kTimeOfDay:
      return time_text(value);
    case Unit::kClock:
      return time_text(clock_seconds(value, values[1]));
    case Unit::kInterval: {
      const double seconds = std::round(std::abs(value));
      return formatted(
          "{}{}{}", value < 0 ? "-" : "",
          seconds < kDay ? "" : formatted("{} days {}", std::floor(seconds / kDay), value < 0 ? "-" : ""),
          time_text(seconds));
    }
    default:
      return std::abs(value) >= 1000 ? number_text(std::round(value)) : std::format("{:.4g}", value);
  }
}

}  // namespace

std::string readable_value(const Encoding& encoding, size_t feature, std::span<const double> values) {
  if (encoding.features()[feature].is_category)
    return formatted("{}%", std::round(100 * values[feature]) + 0.0);
  const Layout& layout = encoding.layout();
  const size_t slot = encoding.features()[feature].slot;
  const size_t column = layout.column_of(slot);
  const Unit unit = layout.columns()[column].unit;
  return quantity_text(unit, &values[feature - (unit == Unit::kClock ? slot - layout.start(column) : 0)]);
}

std::optional<std::string> readable_slots(const Encoding& encoding, size_t first,
                                          std::span<const double> slots) {
  constexpr size_t kMostShown = 8;
  const Layout& layout = encoding.layout();
  const size_t column = layout.column_of(first);
  if (layout.is_category(first)) return encoding.categories().spelling(column, slots[0]);
  if (std::ranges::all_of(slots, [](double value) { return std::isnan(value); })) return std::nullopt;
  const Unit unit = layout.columns()[column].unit;
  if (slots.size() == 1 || unit == Unit::kClock) return quantity_text(unit, slots.data());
  std::vector<std::string> texts;
  for (const double& value : slots | std::views::take(kMostShown))
    texts.push_back(std::isnan(value) ? "NULL" : quantity_text(unit, &value));
  return formatted("{{{}{}}}", listed(texts), slots.size() > kMostShown ? ", ..." : "");
}

}  // namespace pgu
