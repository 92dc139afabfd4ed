#include "pg/runtime/datum.h"

#include "base/error.h"

namespace pgu::pg {
namespace {

// Cheaper than a guard, for results that come on every row.
char* allocate_varlena(size_t bytes) {
  void* memory = AllocSizeIsValid(bytes)
                     ? MemoryContextAllocExtended(CurrentMemoryContext, bytes, MCXT_ALLOC_NO_OOM)
                     : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  SET_VARSIZE(memory, bytes);
  return static_cast<char*>(memory);
}

Datum array_datum(std::span<const double> values, int dimensions, size_t side) {
  const size_t header = ARR_OVERHEAD_NONULLS(dimensions);
  auto* array = reinterpret_cast<ArrayType*>(allocate_varlena(header + values.size_bytes()));
  array->ndim = dimensions;
  array->dataoffset = 0;
  array->elemtype = FLOAT8OID;
  for (int i = 0; i < dimensions; ++i) {
    ARR_DIMS(array)[i] = static_cast<int>(side);
    ARR_LBOUND(array)[i] = 1;
  }
  std::ranges::transform(values, reinterpret_cast<double*>(reinterpret_cast<char*>(array) + header),
                         require_finite);
  return PointerGetDatum(array);
}

}  // namespace

std::string_view to_utf8(std::string_view server_text) {
  if (GetDatabaseEncoding() == PG_UTF8) return server_text;
  const auto length = static_cast<int>(server_text.size());
  // SQL_ASCII declares no encoding. What is not UTF-8 is read as Latin-1, in which every byte is a character.
  const int encoding = GetDatabaseEncoding() != PG_SQL_ASCII ? GetDatabaseEncoding()
                       : is_valid_text(server_text)          ? PG_UTF8
                                                             : PG_LATIN1;
  const char* converted = call_postgres([&] {
    auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(server_text.data()));
    return reinterpret_cast<char*>(pg_do_encoding_conversion(bytes, length, encoding, PG_UTF8));
  });
  return converted == server_text.data() ? server_text : converted;
}

char* unguarded_server_text(std::string_view utf8) {
  char* source = pnstrdup(utf8.empty() ? "" : utf8.data(), utf8.size());
  const int encoding = GetDatabaseEncoding();
  if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII) return source;
  const Oid conversion = FindDefaultConversionProc(PG_UTF8, encoding);
  StringInfoData text;
  initStringInfo(&text);
  for (auto* rest = reinterpret_cast<unsigned char*>(source); *rest != 0;) {
    std::array<unsigned char, 256> piece{};
    const auto length = static_cast<int>(strnlen(reinterpret_cast<char*>(rest), piece.size()));
    const int converted = OidIsValid(conversion)
                              ? pg_do_encoding_conversion_buf(conversion, PG_UTF8, encoding, rest, length,
                                                              piece.data(), piece.size(), true)
                              : 0;
    appendStringInfoString(&text, reinterpret_cast<char*>(piece.data()));
    if (converted == 0) appendStringInfo(&text, *rest < 0x80 ? "%c" : "\\u%04X", utf8_to_unicode(rest));
    rest += converted > 0 ? converted : pg_utf_mblen(rest);
  }
  return text.data;
}

char* to_server_text(std::string_view utf8) {
  return call_postgres([&] { return unguarded_server_text(utf8); });
}

Datum bytea_datum(std::string_view bytes) {
  char* result = allocate_varlena(VARHDRSZ + bytes.size());
  std::ranges::copy(bytes, result + VARHDRSZ);
  return PointerGetDatum(result);
}

Datum text_datum(std::string_view utf8) { return bytea_datum(to_server_text(utf8)); }

Datum float_datum(double value) {
  static_assert(FLOAT8PASSBYVAL, "Float8GetDatum must not allocate");
  return Float8GetDatum(require_finite(value));
}

Datum float_array_datum(std::span<const double> values) {
  return array_datum(values, values.empty() ? 0 : 1, values.size());
}

Datum square_array_datum(const double* values, size_t side) {
  return array_datum({values, side * side}, 2, side);
}

RowWriter::RowWriter(FunctionCallInfo fcinfo)
    : result_(reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)),
      outer_(CurrentMemoryContext),
      row_memory_(call_postgres([&] {
        // Otherwise each call would leave a descriptor in the query's memory.
        InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
        return AllocSetContextCreate(CurrentMemoryContext, "pg_unsupervised row", ALLOCSET_SMALL_SIZES);
      })) {
  MemoryContextSwitchTo(row_memory_);
}

void RowWriter::add(std::initializer_list<std::optional<Datum>> columns) {
  constexpr size_t kMostColumns = 8;
  std::array<Datum, kMostColumns> values{};
  std::array<bool, kMostColumns> nulls{};
  size_t count = 0;
  for (const std::optional<Datum>& column : columns) {
    values.at(count) = column.value_or(0);
    nulls.at(count++) = !column;
  }
  call_postgres([&] {
    CHECK_FOR_INTERRUPTS();
    tuplestore_putvalues(result_->setResult, result_->setDesc, values.data(), nulls.data());
  });
  MemoryContextReset(row_memory_);
}

}  // namespace pgu::pg
