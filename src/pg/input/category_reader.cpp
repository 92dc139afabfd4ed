#include "pg/input/category_reader.h"

#include "base/hash.h"
#include "features/categories.h"
#include "features/text_values.h"
#include "pg/input/numbers.h"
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

// As to_jsonb writes it, so that JSON scores alike.
std::string number_as_category(Form form, Datum datum) {
  if (form == Form::kInt8) return std::to_string(DatumGetInt64(datum));
  if (form == Form::kFloat4) return std::format("{}", DatumGetFloat4(datum));
  return form == Form::kDate ? instant_text(number_to_double(form, datum))
                             : number_text(number_to_double(form, datum));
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
    case Form::kUuid:
      return call_postgres([&] { return DatumGetCString(DirectFunctionCall1(uuid_out, datum)); });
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

CategoryReader::Category CategoryReader::of_text(Unit unit, std::string_view text) {
  text = normalize_category(unit, text);
  if (unit != Unit::kFolded) return {{text, text}, category_code(text)};
  const std::string key = folded(text);
  if (key.empty()) return {};
  return {{content_bytes(bytea_datum(key)), trimmed(text)}, category_code(key)};
}

CategoryReader::Category CategoryReader::read(Unit unit, Datum datum) {
  constexpr size_t kPlaces = 2048;
  constexpr size_t kLongestKept = 128;
  if (form_ < Form::kBoolean) return of_text(unit, to_server_text(number_as_category(form_, datum)));
  if (form_ != Form::kEnum && unit != Unit::kFolded) return of_text(unit, text_of(form_, datum));
  const std::string_view raw = form_ == Form::kEnum
                                   ? std::string_view(reinterpret_cast<const char*>(&datum), sizeof(Oid))
                                   : text_of(form_, datum);
  if (raw.size() > kLongestKept) return of_text(unit, raw);
  const uint64_t version = form_ == Form::kEnum ? enum_version() : 0;
  // The table starts small, for calls on a single row, and starts again larger once it is half full.
  if (unlikely(2 * held_ >= known_.size() || version != enum_version_ || unit != known_unit_)) {
    known_.assign(std::clamp<size_t>(4 * known_.size(), 8, kPlaces), {});
    held_ = 0;
    enum_version_ = version;
    known_unit_ = unit;
  }
  size_t place = hash_bytes(raw.data(), raw.size()) & (known_.size() - 1);
  while (known_[place].code != 0 && known_[place].raw != raw) place = (place + 1) & (known_.size() - 1);
  Known& known = known_[place];
  if (unlikely(known.code == 0)) {
    const Category read = of_text(unit, form_ == Form::kEnum ? text_of(form_, datum) : raw);
    known = {std::string(raw), std::string(read.value.text), std::string(read.value.spelling), read.code};
    ++held_;
  }
  return std::isnan(known.code) ? Category() : Category{{known.text, known.spelling}, known.code};
}

}  // namespace pgu::pg
