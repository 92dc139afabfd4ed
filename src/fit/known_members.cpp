#include "fit/known_members.h"

#include <algorithm>

#include "base/error.h"

namespace pgu {

Value::Object known_members(std::string_view function, const std::vector<std::string_view>& keys,
                            const Value& given) {
  if (given.is_null()) return {};
  if (given.as<Value::Object>() == nullptr) {
    throw Error(Fault::kBadParameter,
                formatted("expected the options as a JSON object, got {}", given.describe()),
                formatted("For example: '{{\"{}\": 1}}'.", keys.front()));
  }
  Value::Object members;
  for (const auto& [spelling, value] : *given.as<Value::Object>()) {
    if (!std::ranges::contains(keys, lowered(spelling))) {
      throw Error(Fault::kBadParameter,
                  formatted("unknown option \"{}\" for {}", abridged(spelling), function),
                  formatted("Its options are {}.", listed(keys)));
    }
    if (!value.is_null()) set_member(members, lowered(spelling), value);
  }
  return members;
}

}  // namespace pgu
