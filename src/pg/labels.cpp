#include "pg/labels.h"

#include "base/error.h"
#include "base/random.h"
#include "data/categories.h"
#include "pg/datum.h"

namespace pgu::pg {
namespace {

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

std::string_view normalize_label(Unit unit, std::string_view text) {
  if (unit == Unit::kPadded) text = without_padding(text);
  if (unit == Unit::kCaseless)
    text = call_postgres([&] { return str_tolower(text.data(), text.size(), DEFAULT_COLLATION_OID); });
  return to_utf8(text);
}

LabelReader::Label LabelReader::read(Unit unit, Datum datum) {
  if (form_ != Form::kEnum || unit != Unit::kPlain) {
    const std::string_view text = normalize_label(unit, text_of(form_, datum));
    return {text, category_code(text)};
  }
  auto known = enum_labels_.find(DatumGetObjectId(datum));
  if (known == enum_labels_.end()) {
    const std::string_view text = to_utf8(text_of(form_, datum));
    known = enum_labels_.try_emplace(DatumGetObjectId(datum), text, category_code(text)).first;
  }
  return {known->second.first, known->second.second};
}

ValueCoder::ValueCoder(FunctionCallInfo fcinfo, int argument)
    : type_(Type::of(get_fn_expr_argtype(fcinfo->flinfo, argument))),
      hash_(call_postgres([&] {
        return &lookup_type_cache(type_.oid, TYPECACHE_HASH_EXTENDED_PROC_FINFO)->hash_extended_proc_finfo;
      })),
      collation_(OidIsValid(PG_GET_COLLATION()) ? PG_GET_COLLATION() : DEFAULT_COLLATION_OID) {
  if (OidIsValid(hash_->fn_oid)) return;
  throw Error(Fault::kWrongType, concat("expected labels that can be grouped, got type ", type_.name()),
              "Cast the labels to text.");
}

double ValueCoder::code(Datum datum) const {
  if (type_.form == Form::kInt2) return DatumGetInt16(datum);
  if (type_.form == Form::kInt4) return DatumGetInt32(datum);
  // PostgreSQL's hash of a bigint folds its halves together first.
  const uint64_t hash =
      type_.form == Form::kInt8 || type_.form == Form::kTimestamp
          ? mix_bits(DatumGetUInt64(datum))
          : call_postgres([&] {
              return DatumGetUInt64(FunctionCall2Coll(hash_, collation_, datum, Int64GetDatum(0)));
            });
  return static_cast<double>(hash >> 11);
}

}  // namespace pgu::pg
