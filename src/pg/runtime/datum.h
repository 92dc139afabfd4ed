#pragma once

#include <span>
#include <string_view>

#include "pg/runtime/guard.h"

// Between datums and plain values. What is allocated lives in the current memory context.
namespace pgu::pg {

inline varlena* as_varlena(Datum datum) { return reinterpret_cast<varlena*>(DatumGetPointer(datum)); }

// As it arrived, header and all: perhaps compressed, or a toast pointer.
inline std::string_view stored_bytes(Datum datum) {
  return {static_cast<const char*>(DatumGetPointer(datum)), VARSIZE_ANY(as_varlena(datum))};
}

// The content, which need not be aligned.
inline std::string_view content_bytes(Datum datum) {
  varlena* value = as_varlena(datum);
  if (unlikely(VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value))) {
    value = call_postgres([&] { return pg_detoast_datum_packed(value); });
  }
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

// With a full header, and aligned.
template <class T>
T* detoasted(Datum datum) {
  varlena* value = as_varlena(datum);
  if (unlikely(VARATT_IS_EXTENDED(value))) value = call_postgres([&] { return pg_detoast_datum(value); });
  return reinterpret_cast<T*>(value);
}

template <class T>
T load_unaligned(const char* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

inline Datum null_result(FunctionCallInfo fcinfo) {
  fcinfo->isnull = true;
  return 0;
}

// The type of an argument as the query has it.
inline Oid argument_type(FunctionCallInfo fcinfo, int argument) {
  return call_postgres([&] { return get_fn_expr_argtype(fcinfo->flinfo, argument); });
}

std::string_view to_utf8(std::string_view server_text);
// A character that the database cannot hold becomes an escape such as \u20AC.
char* to_server_text(std::string_view utf8);
// The same, for code that runs under call_postgres.
char* unguarded_server_text(std::string_view utf8);

Datum bytea_datum(std::string_view bytes);
Datum text_datum(std::string_view utf8);
// These refuse a value that is not finite.
Datum float_datum(double value);
Datum float_array_datum(std::span<const double> values);
Datum square_array_datum(const double* values, size_t side);

// The result of a set-returning function.
class RowWriter {
 public:
  explicit RowWriter(FunctionCallInfo fcinfo);
  RowWriter(RowWriter&&) = delete;
  ~RowWriter() {
    MemoryContextSwitchTo(outer_);
    MemoryContextDelete(row_memory_);
  }

  // Columns past those of the result are ignored. Frees all that was allocated since the last row.
  void add(std::initializer_list<std::optional<Datum>> columns);

 private:
  ReturnSetInfo* result_;
  MemoryContext outer_;
  MemoryContext row_memory_;
};

}  // namespace pgu::pg
