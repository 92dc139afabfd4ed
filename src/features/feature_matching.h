#pragma once

#include "features/encoding.h"

namespace pgu {

constexpr size_t kAbsentFeature = SIZE_MAX;

// Where each feature is among `count` others: by name if both sides have names, and otherwise by position.
// `who` starts the error if they have none in common.
Array<size_t> match_features(const Encoding& encoding, const std::vector<std::string>& others, size_t count,
                             std::string_view who);

}  // namespace pgu
