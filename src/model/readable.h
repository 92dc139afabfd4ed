#pragma once

#include <span>

#include "features/encoding.h"

namespace pgu {

// A feature's value as people write it: a date, a time, a duration, a share of a category, or a rounded
// number. `values` holds all features, in their own units.
std::string readable_value(const Encoding& encoding, size_t feature, std::span<const double> values);

}  // namespace pgu
