#include "features/conversion.h"

#include <algorithm>

namespace pgu {

Conversion::Conversion(const Layout& from, const Categories& values, const Layout& to)
    : old_slots_(from.slots()), slots_(to.slots()) {
  for (size_t column = 0; column < to.columns().size(); ++column) {
    const Column& now = to.columns()[column];
    const Column& before = *std::ranges::find(from.columns(), now.name, &Column::name);
    const auto old_column = static_cast<size_t>(&before - from.columns().data());
    for (size_t i = 0; i < now.width; ++i) {
      const size_t slot = to.start(column) + i;
      if (before.width == 0) {
        slots_[slot] = {.fill = to.fill(slot), .logged = to.is_logged(slot)};
      } else if (now.unit == Unit::kClock && before.unit != Unit::kClock) {
        slots_[slot] = {.source = from.start(old_column), .clock_part = i};
      } else {
        slots_[slot].source = from.start(old_column) + i;
      }
    }
    for (const Categories::Entry& entry : values.of(old_column)) {
      if (now.unit == before.unit) {
        categories_.note(to, column, entry.code, {entry.text, entry.spelling});
        continue;
      }
      const std::string text = folded(entry.text);
      const CategoryText value =
          text.empty() ? to.category_fill(column) : CategoryText{text, trimmed(entry.spelling)};
      const double code = value.text.data() == nullptr ? kNullCategory : category_code(value.text);
      categories_.note(to, column, slots_[to.start(column)].codes[entry.code] = code, value);
    }
  }
}

double Conversion::code(size_t slot, double old_code) const {
  const auto found = slots_[slot].codes.find(old_code);
  return found != slots_[slot].codes.end() ? found->second : old_code;
}

bool Conversion::needs_rows() const {
  return std::ranges::any_of(slots_, [](const Slot& slot) { return slot.clock_part != kNone; });
}

void Conversion::apply(Array<double>& row) const {
  const size_t old_size = row.size();
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    const double value = slot.source == kNone ? slot.fill : row[slot.source];
    row.push_back(std::isnan(value)          ? kMissing
                  : slot.clock_part != kNone ? clock_point(value)[slot.clock_part]
                                             : code(i, value));
  }
  std::rotate(row.begin() + static_cast<ptrdiff_t>(old_slots_),
              row.begin() + static_cast<ptrdiff_t>(old_size), row.end());
  row.erase(row.begin(), row.begin() + static_cast<ptrdiff_t>(old_slots_));
}

}  // namespace pgu
