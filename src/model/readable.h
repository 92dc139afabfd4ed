#pragma once

#include <optional>
#include <span>

#include "features/encoding.h"

namespace pgu {

// A feature's value as people write it: a date, a time, a duration, a share of a category, or a rounded
// number. `values` holds all features, in their own units.
std::string readable_value(const Encoding& encoding, size_t feature, std::span<const double> values);

// Likewise for the slots of one column of a raw row, from `first`. Nothing for a gap, or a category that the
// fit never saw.
std::optional<std::string> readable_slots(const Encoding& encoding, size_t first,
                                          std::span<const double> slots);

}  // namespace pgu
