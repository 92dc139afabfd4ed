#pragma once

#include "base/value.h"
#include "pg/runtime/postgres_api.h"

namespace pgu::pg {

// What is nested too deeply to be an option or a feature becomes an empty object.
Value from_jsonb(Datum jsonb);
// `text` is in the server's encoding.
Value from_json_text(std::string_view text);
Datum jsonb_datum(const Value::Object& object);

}  // namespace pgu::pg
