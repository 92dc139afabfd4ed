// Any text as features: numbers, lists of them, and times.

#include "base/text.h"
#include "features/text_values.h"
#include "fuzz/driver.h"

namespace pgu::test {

std::vector<std::string> seeds() {
  return {"-1.5e3",
          "{1, NULL, NaN, -Infinity}",
          "[+0.25,7]",
          "(3,4)",
          "{1:0.5,3:2}/4",
          "2024-02-29",
          "0044-03-15 12:00:00 BC",
          "2024-02-29T23:59:59.123456+05:30",
          "12:30:00-08",
          "infinity",
          "{gr\xC3\xBC\xC3\x9F\x65}"};
}

void run(std::string_view input) {
  // The server has checked the encoding of any text that it passes.
  if (!is_valid_text(input)) return;
  const std::optional<double> instant = parse_instant(input);
  require(!instant || std::isnan(*instant) || std::abs(*instant) < 1e15, "an instant is out of range");
  const std::optional<double> time = parse_time_of_day(input);
  require(!time || std::abs(*time) < 4 * 86400, "a time of day is out of range");
  if (const std::optional<double> number = parse_number(input)) {
    const double expected = std::strtod(std::string(input).c_str(), nullptr);
    require(*number == expected || (std::isnan(*number) && std::isnan(expected)),
            "strtod reads another number");
  }
  std::vector<double> values;
  parse_number_list(input, values);
  require(values.empty() || input.find("}/") != std::string_view::npos ||
              values.size() == 1 + static_cast<size_t>(std::count(input.begin(), input.end(), ',')),
          "a list has lost or gained a value");
}

}  // namespace pgu::test
