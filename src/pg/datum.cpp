#include "pg/datum.h"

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
  std::transform(values.begin(), values.end(),
                 reinterpret_cast<double*>(reinterpret_cast<char*>(array) + header), require_finite);
  return PointerGetDatum(array);
}

}  // namespace

std::string_view to_utf8(std::string_view server_text) {
  if (GetDatabaseEncoding() == PG_UTF8) return server_text;
  const char* converted = call_postgres(
      [&] { return pg_server_to_any(server_text.data(), static_cast<int>(server_text.size()), PG_UTF8); });
  return converted == server_text.data() ? server_text : converted;
}

char* to_server_text(std::string_view utf8) {
  return call_postgres([&] {
    return pg_any_to_server(pnstrdup(utf8.empty() ? "" : utf8.data(), utf8.size()),
                            static_cast<int>(utf8.size()), PG_UTF8);
  });
}

Datum bytea_datum(std::string_view bytes) {
  char* result = allocate_varlena(VARHDRSZ + bytes.size());
  std::copy(bytes.begin(), bytes.end(), result + VARHDRSZ);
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
        InitMaterializedSRF(fcinfo, 0);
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
