#include "pg/input/point_reader.h"

#include <bit>

#include "base/error.h"
#include "features/text_values.h"
#include "kernels/rows.h"
#include "pg/input/category_reader.h"
#include "pg/input/json.h"
#include "pg/input/numbers.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

constexpr int32_t kGpsSrid = 4326;

inline double* sized(std::vector<double>& values, size_t count) {
  if (unlikely(count != values.size())) {
    require_feature_count(static_cast<double>(count));
    values.resize(count);
  }
  return values.data();
}

void require_length(std::string_view bytes, size_t needed) {
  if (bytes.size() < needed)
    throw Error(Fault::kBadData, "expected a whole vector or point, got a damaged one", "Check the value.");
}

template <class T>
void convert(const char* data, size_t count, double* out) {
  for (size_t i = 0; i < count; ++i) out[i] = static_cast<double>(load_unaligned<T>(data + i * sizeof(T)));
}

void read_any_array(Form element, Datum datum, size_t count, double* out) {
  auto* array = detoasted<ArrayType>(datum);
  const bool plain = element == Form::kNumeric && !ARR_HASNULL(array);
  const char* next = ARR_DATA_PTR(array);
  Datum* items = nullptr;
  bool* nulls = nullptr;
  if (!plain) {
    call_postgres([&] {
      const TypeCacheEntry* type = lookup_type_cache(ARR_ELEMTYPE(array), 0);
      int unused = 0;
      deconstruct_array(array, type->type_id, type->typlen, type->typbyval, type->typalign, &items, &nulls,
                        &unused);
    });
  }
  for (size_t i = 0; i < count; ++i) {
    if (plain) {
      out[i] = numeric_to_double(PointerGetDatum(next));
      next += INTALIGN(VARSIZE_ANY(next));
    } else {
      out[i] = nulls[i] ? kMissing : number_to_double(element, items[i]);
    }
  }
}

// Reads in place: most arrays have a short header, and detoasting would copy them just to align them.
void read_array(Form element, Datum datum, std::vector<double>& values) {
  if (unlikely(VARATT_IS_COMPRESSED(as_varlena(datum)) || VARATT_IS_EXTERNAL(as_varlena(datum)))) {
    datum = PointerGetDatum(detoasted<ArrayType>(datum));
  }
  const char* header = content_bytes(datum).data() - VARHDRSZ;
  const int dimensions = load_unaligned<int>(header + offsetof(ArrayType, ndim));
  size_t count = dimensions == 0 ? 0 : 1;
  for (int i = 0; i < dimensions; ++i)
    count *= static_cast<size_t>(load_unaligned<int>(header + sizeof(ArrayType) + i * sizeof(int)));
  double* out = sized(values, count);
  if (count == 0) return;
  const char* data = header + ARR_OVERHEAD_NONULLS(dimensions);
  const bool has_nulls = load_unaligned<int32>(header + offsetof(ArrayType, dataoffset)) != 0;
  switch (has_nulls ? Form::kOther : element) {
    case Form::kFloat8:
      std::memcpy(out, data, count * sizeof(double));
      return;
    case Form::kFloat4:
      return kernels::widen(data, count, out);
    case Form::kInt2:
      return convert<int16>(data, count, out);
    case Form::kInt4:
      return convert<int32>(data, count, out);
    case Form::kInt8:
      return convert<int64>(data, count, out);
    default:
      return read_any_array(element, datum, count, out);
  }
}

// pgvector admits no NaN or infinity, so moving the bits and scaling covers normal and subnormal halves
// alike.
double half_to_double(uint16_t half) {
  return std::bit_cast<double>(uint64_t{half & 0x8000U} << 48 | uint64_t{half & 0x7FFFU} << 42) * 0x1p1008;
}

// vector and halfvec: a 16-bit length, 16 unused bits, the values.
void read_dense_vector(Form form, std::string_view bytes, std::vector<double>& values) {
  constexpr size_t kHeader = 4;
  require_length(bytes, kHeader);
  const size_t count = load_unaligned<uint16_t>(bytes.data());
  require_length(bytes, kHeader + count * (form == Form::kVector ? sizeof(float) : sizeof(uint16_t)));
  double* out = sized(values, count);
  if (form == Form::kVector) return kernels::widen(bytes.data() + kHeader, count, out);
  for (size_t i = 0; i < count; ++i)
    out[i] = half_to_double(load_unaligned<uint16_t>(bytes.data() + kHeader + 2 * i));
}

// A 32-bit length, then the bits from the highest of each byte on.
void read_bits(std::string_view bytes, std::vector<double>& values) {
  constexpr size_t kHeader = 4;
  const size_t count = load_unaligned<uint32_t>(bytes.data());
  double* out = sized(values, count);
  for (size_t i = 0; i < count; ++i)
    out[i] = static_cast<uint8_t>(bytes[kHeader + i / 8]) >> (7 - i % 8) & 1U;
}

// sparsevec: the length, the number of entries, 32 unused bits, their indexes from 0, their values.
void read_sparse_vector(std::string_view bytes, std::vector<double>& values) {
  constexpr size_t kHeader = 12;
  require_length(bytes, kHeader);
  const size_t count = load_unaligned<uint32_t>(bytes.data());
  const size_t entries = load_unaligned<uint32_t>(bytes.data() + 4);
  require_length(bytes, kHeader + entries * 8);
  double* out = std::fill_n(sized(values, count), count, 0.0) - count;
  for (size_t i = 0; i < entries; ++i) {
    const size_t index = load_unaligned<uint32_t>(bytes.data() + kHeader + 4 * i);
    if (index < count) out[index] = load_unaligned<float>(bytes.data() + kHeader + 4 * (entries + i));
  }
}

}  // namespace

PointReader::PointReader(Type type) : type_(type) {
  if (type.form == Form::kEnum || type.form >= Form::kRow) {
    throw Error(
        Fault::kWrongType,
        formatted("expected an array, vector, point, number or row as features, got type {}", type.name()),
        "Pass ARRAY[a, b] for numbers, or a row for named columns and categories: the alias of a "
        "table or subquery.");
  }
}

void PointReader::read(Datum datum, Unit unit, std::vector<double>& values) {
  switch (type_.form) {
    case Form::kArray:
      return read_array(type_.element, datum, values);
    case Form::kVector:
    case Form::kHalfVector:
      return read_dense_vector(type_.form, content_bytes(datum), values);
    case Form::kBits:
      return read_bits(content_bytes(datum), values);
    case Form::kSparseVector:
      return read_sparse_vector(content_bytes(datum), values);
    case Form::kPoint:
      return values.assign({DatumGetPointP(datum)->x, DatumGetPointP(datum)->y});
    case Form::kGeometry:
    case Form::kGeography:
      return read_place(datum, values);
    case Form::kJson:
      return read_json_numbers(from_json_text(content_bytes(datum)), unit, "", values);
    case Form::kJsonb:
      return read_json_numbers(from_jsonb(datum), unit, "", values);
    default:
      break;
  }
  if (type_.is_number()) {
    *sized(values, 1) = number_to_double(type_.form, datum);
    return;
  }
  const std::string_view text = to_utf8(text_of(type_.form, datum));
  const std::optional<double> single = unit == Unit::kPlain ? std::nullopt : text_to_double(unit, text);
  if (single) return values.assign(1, *single);
  parse_number_list(text, values);
}

// Through the type's binary output, extended WKB, which unlike PostGIS's own storage is a public format.
void PointReader::read_place(Datum datum, std::vector<double>& values) {
  constexpr uint32_t kPointKind = 1;
  constexpr uint32_t kHasZ = 0x80000000;
  constexpr uint32_t kHasSrid = 0x20000000;

  const std::string_view bytes = content_bytes(call_postgres([&] {
    if (!OidIsValid(send_.fn_oid)) {
      Oid function = InvalidOid;
      bool is_varlena = false;
      getTypeBinaryOutputInfo(type_.oid, &function, &is_varlena);
      fmgr_info(function, &send_);
    }
    // What the function caches lives only as long as this row.
    send_.fn_mcxt = CurrentMemoryContext;
    send_.fn_extra = nullptr;
    return PointerGetDatum(SendFunctionCall(&send_, datum));
  }));
  require_length(bytes, 5);
  const auto kind = load_unaligned<uint32_t>(bytes.data() + 1);
  if (bytes[0] != 1 || (kind & 0xFFFF) != kPointKind) {
    throw Error(Fault::kBadData, "expected a PostGIS point, got another kind of geometry",
                "Use ST_Centroid or ST_PointOnSurface.");
  }
  const size_t start = (kind & kHasSrid) != 0 ? 9 : 5;
  require_length(bytes, start);
  const int32_t srid = start == 9 ? load_unaligned<int32_t>(bytes.data() + 5) : 0;
  const size_t count = (kind & kHasZ) != 0 && type_.form != Form::kGeography && srid != kGpsSrid ? 3 : 2;
  require_length(bytes, start + count * sizeof(double));
  convert<double>(bytes.data() + start, count, sized(values, count));
  srid_ = srid;
  // POINT EMPTY is nowhere, in any system.
  if (std::isnan(values[0])) {
    values.clear();
    srid_.reset();
  }
}

bool PointReader::in_degrees() {
  if (srid_.value_or(0) == 0) return false;
  if (type_.form == Form::kGeography || srid_ == kGpsSrid) return true;
  const auto [known, is_new] = degrees_by_srid_.try_emplace(*srid_);
  if (!is_new) return known->second;
  return known->second = call_postgres([&] {
           const Oid schema =
               GetSysCacheOid1(TYPEOID, Anum_pg_type_typnamespace, ObjectIdGetDatum(type_.oid));
           const char* query = psprintf(
               "SELECT proj4text, srtext FROM %s.spatial_ref_sys WHERE srid OPERATOR(pg_catalog.=) %d",
               quote_identifier(get_namespace_name(schema)), *srid_);
           SPI_connect();
           const bool found = SPI_execute(query, true, 1) == SPI_OK_SELECT && SPI_processed == 1;
           const auto mentions = [&](int column, const char* word) {
             const char* text = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, column);
             return text != nullptr && strstr(text, word) != nullptr;
           };
           // A few systems measure their angles in grads.
           const bool degrees = found && mentions(1, "+proj=longlat") && !mentions(2, "UNIT[\"grad");
           SPI_finish();
           return degrees;
         });
}

void read_json_numbers(const Value& json, Unit unit, std::string_view name, std::vector<double>& values) {
  const auto number_of = [&](const Value& item) {
    std::optional<double> number;
    if (item.is_null()) number = kMissing;
    if (const auto* plain = item.as<double>()) number = *plain;
    if (const auto* flag = item.as<bool>()) number = *flag ? 1 : 0;
    if (const auto* text = item.as<std::string>()) number = text_to_double(unit, *text);
    if (number) return *number;
    const bool is_time = unit == Unit::kInstant || unit == Unit::kTimeOfDay || unit == Unit::kClock;
    throw Error(item.as<std::string>() != nullptr ? Fault::kBadText : Fault::kWrongType,
                formatted("expected {}{}, got {}", is_time ? "an ISO 8601 time" : "a number",
                          name.empty() ? "" : " in " + in_quotes(name), item.describe()),
                name.empty() ? "A JSON object can only be scored, by a model of named columns. To fit, "
                               "expand it with jsonb_to_record."
                             : "Pass the value as to_jsonb writes it, or null.");
  };
  const std::function<void(const Value&)> append = [&](const Value& item) {
    if (const auto* list = item.as<Value::List>()) {
      for (const Value& inner : *list) append(inner);
    } else {
      values.push_back(number_of(item));
    }
  };
  values.clear();
  // to_jsonb writes a vector as a string.
  const auto* text = json.as<std::string>();
  if (text != nullptr && (text->starts_with('[') || text->starts_with('{') || is_bit_string(*text)))
    return parse_number_list(*text, values);
  if (!json.is_null()) append(json);
  require_feature_count(static_cast<double>(values.size()));
}

}  // namespace pgu::pg
