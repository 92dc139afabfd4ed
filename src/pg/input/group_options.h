#pragma once

#include "base/error.h"
#include "pg/input/json.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {

// The options of an aggregate that is no fit. They may be absent, and must be the same on every row of a
// group.
class GroupOptions {
 public:
  GroupOptions(FunctionCallInfo fcinfo, int argument, const char* function)
      : argument_(argument), function_(function), bytes_(bytes_in(fcinfo)) {}

  Value value(FunctionCallInfo fcinfo) const {
    return bytes_.empty() ? Value() : from_jsonb(PG_GETARG_DATUM(argument_));
  }

  void require_same(FunctionCallInfo fcinfo) const {
    if (bytes_in(fcinfo) == bytes_) return;
    throw Error(
        Fault::kBadParameter,
        formatted("{} expects the same options on every row of a group, got different ones", function_),
        "Pass a constant, a parameter or a subquery.");
  }

 private:
  std::string_view bytes_in(FunctionCallInfo fcinfo) const {
    return PG_NARGS() > argument_ && !PG_ARGISNULL(argument_) ? content_bytes(PG_GETARG_DATUM(argument_))
                                                              : std::string_view();
  }

  int argument_;
  const char* function_;
  std::string bytes_;
};

}  // namespace pgu::pg
