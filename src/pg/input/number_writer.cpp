#include "pg/input/number_writer.h"

#include <cfloat>
#include <ranges>
#include "base/text.h"
#include "features/text_values.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

template <class Whole>
Whole nearest(double value) {
  // The largest int64 rounds up as a double.
  return static_cast<Whole>(std::clamp<double>(std::round(value), std::numeric_limits<Whole>::min(),
                                               std::min<double>(std::numeric_limits<Whole>::max(), 9e18)));
}

// In forms that no setting changes the meaning of.
std::string literal(Form form, double value) {
  constexpr double kYear1 = -62135596800;
  constexpr double kYear10000 = 253402300800;
  const double instant = std::clamp(value, kYear1, kYear10000 - SECS_PER_DAY);
  switch (form) {
    case Form::kInt2:
      return std::to_string(nearest<int16_t>(value));
    case Form::kInt4:
      return std::to_string(nearest<int32_t>(value));
    case Form::kInt8:
      return std::to_string(nearest<int64_t>(value));
    case Form::kFloat4:
      return std::format("{}", static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX)));
    case Form::kBoolean:
      return value >= 0.5 ? "true" : "false";
    case Form::kDate:
      return instant_text(std::round(instant / SECS_PER_DAY) * SECS_PER_DAY);
    case Form::kTimestamp:
      return instant_text(std::floor(instant / SECS_PER_DAY) * SECS_PER_DAY) + " " +
             time_text(std::floor(instant)) + "+00";
    case Form::kTime:
    case Form::kTimeWithZone:
      return time_text(value) + "+00";
    case Form::kInterval:
      return formatted("{} seconds", nearest<int64_t>(value));
    default:
      return number_text(value);
  }
}

Datum datum_of_number(const Type& type, int32 modifier, double value) {
  if (type.form == Form::kMoney) return Int64GetDatum(nearest<int64_t>(100 * value));
  return type.form == Form::kFloat8 ? float_datum(value)
                                    : datum_of_text(type, modifier, literal(type.form, value));
}

Oid element_type(const Type& array) {
  return call_postgres([&] { return get_element_type(array.oid); });
}

// `shape` gives the dimensions, and the elements that are known.
Datum array_like(const Type& type, int32 modifier, ArrayType* shape, std::span<const double> values) {
  const Oid declared = element_type(type);
  int16 length = 0;
  bool by_value = false;
  char alignment = 0;
  Datum* elements = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  call_postgres([&] {
    get_typlenbyvalalign(declared, &length, &by_value, &alignment);
    deconstruct_array(shape, declared, length, by_value, alignment, &elements, &nulls, &count);
  });
  const Type element = Type::of(declared);
  for (size_t i = 0; i < std::min<size_t>(count, values.size()); ++i) {
    if (!std::exchange(nulls[i], false)) continue;
    elements[i] = datum_of_number(element, modifier, values[i]);
    if (declared != element.oid)
      call_postgres([&] { domain_check(elements[i], false, declared, nullptr, nullptr); });
  }
  return PointerGetDatum(call_postgres([&] {
    return construct_md_array(elements, nulls, ARR_NDIM(shape), ARR_DIMS(shape), ARR_LBOUND(shape), declared,
                              length, by_value, alignment);
  }));
}

ArrayType* array_of_nulls(const Type& type, int count) {
  std::vector<Datum> elements(count);
  const auto nulls = std::make_unique<bool[]>(count);
  std::fill_n(nulls.get(), count, true);
  const Oid element = element_type(type);
  int first = 1;
  return call_postgres([&] {
    return construct_md_array(elements.data(), nulls.get(), 1, &count, &first, element, -1, false,
                              TYPALIGN_INT);
  });
}

}  // namespace

Datum datum_of_text(const Type& type, int32 modifier, std::string_view text) {
  char* input = to_server_text(text);
  return call_postgres([&] {
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type.oid, &function, &parameter);
    return OidInputFunctionCall(function, input, parameter, modifier);
  });
}

Datum filled_array(const Type& type, int32 modifier, Datum array, std::span<const double> values) {
  return array_like(type, modifier, detoasted<ArrayType>(array), values);
}

std::optional<Datum> datum_of_numbers(const Type& type, int32 modifier, const Column& column,
                                      std::span<const double> values) {
  if (values.empty()) return std::nullopt;
  if (type.is_number())
    return datum_of_number(type, modifier,
                           column.unit == Unit::kClock ? clock_seconds(values[0], values[1]) : values[0]);
  if (type.form == Form::kArray)
    return array_like(type, modifier, array_of_nulls(type, static_cast<int>(values.size())), values);
  if (type.is_place())
    return datum_of_text(
        type, modifier,
        formatted("SRID={};POINT({} {})", column.srid.value_or(0), values.front(), values.back()));
  if (!type.is_block()) return std::nullopt;
  std::string list;
  for (const auto [i, value] : std::views::enumerate(values)) {
    if (type.form == Form::kBits) {
      list += value >= 0.5 ? '1' : '0';
    } else {
      list += formatted("{}{}{}", i > 0 ? "," : "",
                        type.form == Form::kSparseVector ? formatted("{}:", i + 1) : "",
                        literal(Form::kFloat4, value));
    }
  }
  return datum_of_text(type, modifier,
                       type.form == Form::kBits           ? list
                       : type.form == Form::kSparseVector ? formatted("{{{}}}/{}", list, values.size())
                                                          : "[" + list + "]");
}

}  // namespace pgu::pg
