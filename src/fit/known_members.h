#pragma once

#include "base/value.h"

namespace pgu {

// The options given to `function`, with the keys in lower case, and without nulls. Throws unless `given` is
// null or an object with only these keys. The first key takes a number.
Value::Object known_members(std::string_view function, const std::vector<std::string_view>& keys,
                            const Value& given);

}  // namespace pgu
