#include "pg/input/types.h"

#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

constexpr std::pair<Oid, Form> kBuiltIn[] = {
    {INT2OID, Form::kInt2},
    {INT4OID, Form::kInt4},
    {INT8OID, Form::kInt8},
    {FLOAT4OID, Form::kFloat4},
    {FLOAT8OID, Form::kFloat8},
    {NUMERICOID, Form::kNumeric},
    {MONEYOID, Form::kMoney},
    {DATEOID, Form::kDate},
    {TIMESTAMPOID, Form::kTimestamp},
    {TIMESTAMPTZOID, Form::kTimestamp},
    {TIMEOID, Form::kTime},
    {TIMETZOID, Form::kTimeWithZone},
    {INTERVALOID, Form::kInterval},
    {BOOLOID, Form::kBoolean},
    {TEXTOID, Form::kText},
    {VARCHAROID, Form::kText},
    {BPCHAROID, Form::kPaddedText},
    {NAMEOID, Form::kName},
    {CHAROID, Form::kChar},
    {UNKNOWNOID, Form::kLiteral},
    {POINTOID, Form::kPoint},
    {JSONOID, Form::kJson},
    {JSONBOID, Form::kJsonb},
    {RECORDOID, Form::kRow},
    {BYTEAOID, Form::kBytea},
    {UUIDOID, Form::kUuid},
    {BITOID, Form::kBits},
    {VARBITOID, Form::kBits},
};

struct ExtensionType {
  const char* extension;
  const char* name;
  Form form;
};

constexpr ExtensionType kFromExtensions[] = {
    {"vector", "vector", Form::kVector},          {"vector", "halfvec", Form::kHalfVector},
    {"vector", "sparsevec", Form::kSparseVector}, {"postgis", "geometry", Form::kGeometry},
    {"postgis", "geography", Form::kGeography},   {"citext", "citext", Form::kCaselessText},
};

// By membership: anyone can name a type "vector", and its bytes could be anything.
Form extension_form(Oid oid) {
  const Oid extension = getExtensionOfObject(TypeRelationId, oid);
  const char* extension_name = OidIsValid(extension) ? get_extension_name(extension) : nullptr;
  HeapTuple tuple = extension_name != nullptr ? SearchSysCacheCopy1(TYPEOID, ObjectIdGetDatum(oid)) : nullptr;
  if (tuple == nullptr) return Form::kOther;
  const auto* type = reinterpret_cast<Form_pg_type>(GETSTRUCT(tuple));
  for (const ExtensionType& known : kFromExtensions) {
    if (type->typlen == -1 && strcmp(known.extension, extension_name) == 0 &&
        strcmp(known.name, NameStr(type->typname)) == 0) {
      return known.form;
    }
  }
  return Form::kOther;
}

Form form_of(Oid oid) {
  for (const auto& [built_in, form] : kBuiltIn) {
    if (built_in == oid) return form;
  }
  if (type_is_enum(oid)) return Form::kEnum;
  if (type_is_rowtype(oid)) return Form::kRow;
  return OidIsValid(get_element_type(oid)) ? Form::kArray : extension_form(oid);
}

}  // namespace

Type Type::of(Oid oid) {
  Type type;
  if (!OidIsValid(oid)) return type;
  call_postgres([&] {
    type.oid = getBaseType(oid);
    type.form = form_of(type.oid);
    if (type.form == Form::kArray) type.element = form_of(getBaseType(get_element_type(type.oid)));
  });
  if (type.form == Form::kArray && type.element > Form::kBoolean) type.form = Form::kOther;
  return type;
}

bool Type::fits_float() const {
  const Form value = form == Form::kArray ? element : form;
  return value == Form::kFloat4 || value == Form::kInt2 || value == Form::kBoolean ||
         (is_block() && form != Form::kArray);
}

Unit Type::unit() const {
  switch (form == Form::kArray ? element : form) {
    case Form::kMoney:
      return Unit::kMoney;
    case Form::kDate:
    case Form::kTimestamp:
      return Unit::kInstant;
    case Form::kTime:
    case Form::kTimeWithZone:
      return Unit::kTimeOfDay;
    case Form::kInterval:
      return Unit::kInterval;
    case Form::kPaddedText:
      return Unit::kPadded;
    case Form::kCaselessText:
      return Unit::kCaseless;
    default:
      return Unit::kPlain;
  }
}

std::string Type::name() const {
  if (!OidIsValid(oid)) return "unknown";
  return std::string(to_utf8(call_postgres([&] { return format_type_be(oid); })));
}

}  // namespace pgu::pg
