#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "base/charge.h"

namespace pgu {

// Like Array, these charge the budget.
using ChargedText = std::basic_string<char, std::char_traits<char>, ChargingAllocator<char>>;

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Can be searched by a string_view.
template <class T>
using TextMap = std::unordered_map<ChargedText, T, TextHash, std::equal_to<>,
                                   ChargingAllocator<std::pair<const ChargedText, T>>>;

}  // namespace pgu
