#include "model/readable.h"

#include "features/text_values.h"

namespace pgu {

std::string readable_value(const Encoding& encoding, size_t feature, std::span<const double> values) {
  constexpr double kDay = 86400;
  const Layout& layout = encoding.layout();
  const size_t slot = encoding.features()[feature].slot;
  const size_t column = layout.column_of(slot);
  const double value = values[feature];
  if (encoding.features()[feature].is_category) return formatted("{}%", std::round(100 * value) + 0.0);
  switch (layout.columns()[column].unit) {
    case Unit::kInstant:
      return instant_text(value);
    case Unit::kTimeOfDay:
      return time_text(value);
    case Unit::kClock: {
      const size_t cosine = feature - (slot - layout.start(column));
      return time_text(clock_seconds(values[cosine], values[cosine + 1]));
    }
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

}  // namespace pgu
