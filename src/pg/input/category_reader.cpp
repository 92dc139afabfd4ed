#include "pg/input/category_reader.h"

#include "features/categories.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

// Rises whenever the value of an enum may have been renamed.
uint64_t enum_version() {
  static uint64_t version = 0;
  if (unlikely(version == 0)) {
    call_postgres([] { CacheRegisterSyscacheCallback(ENUMOID, [](Datum, auto, uint32) { ++version; }, 0); });
    version = 1;
  }
  return version;
}

std::string_view without_padding(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

std::string_view text_of(Form form, Datum datum) {
  switch (form) {
    case Form::kName:
    case Form::kLiteral:
      return DatumGetCString(datum);
    case Form::kChar:
      return call_postgres([&] { return DatumGetCString(DirectFunctionCall1(charout, datum)); });
    case Form::kBoolean:
      return DatumGetBool(datum) ? "true" : "false";
    case Form::kEnum:
      return call_postgres([&] { return DatumGetCString(DirectFunctionCall1(enum_out, datum)); });
    case Form::kPaddedText:
      return without_padding(content_bytes(datum));
    default:
      return content_bytes(datum);
  }
}

std::string_view normalize_category(Unit unit, std::string_view text) {
  if (unit == Unit::kPadded) text = without_padding(text);
  if (unit == Unit::kCaseless)
    text = call_postgres([&] { return str_tolower(text.data(), text.size(), DEFAULT_COLLATION_OID); });
  return to_utf8(text);
}

CategoryReader::Category CategoryReader::read(Unit unit, Datum datum) {
  if (form_ != Form::kEnum || unit != Unit::kPlain) {
    const std::string_view text = normalize_category(unit, text_of(form_, datum));
    return {text, category_code(text)};
  }
  if (const uint64_t version = enum_version(); std::exchange(enum_version_, version) != version)
    enum_values_.clear();
  auto known = enum_values_.find(DatumGetObjectId(datum));
  if (known == enum_values_.end()) {
    const std::string_view text = to_utf8(text_of(form_, datum));
    known = enum_values_.try_emplace(DatumGetObjectId(datum), text, category_code(text)).first;
  }
  return {known->second.first, known->second.second};
}

}  // namespace pgu::pg
