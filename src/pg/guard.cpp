#include "pg/guard.h"
#include "base/error.h"
#include "pg/datum.h"

namespace pgu::pg {
namespace {

// The error itself stays on PostgreSQL's error stack.
struct PostgresError {};

int sqlstate_of(Fault fault) {
  switch (fault) {
    case Fault::kBadParameter:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case Fault::kBadData:
    case Fault::kUnsolved:
      return ERRCODE_DATA_EXCEPTION;
    case Fault::kBadText:
      return ERRCODE_INVALID_TEXT_REPRESENTATION;
    case Fault::kWrongType:
      return ERRCODE_DATATYPE_MISMATCH;
    case Fault::kMissingColumn:
      return ERRCODE_UNDEFINED_COLUMN;
    case Fault::kDuplicateColumn:
      return ERRCODE_DUPLICATE_COLUMN;
    case Fault::kMissingValue:
      return ERRCODE_NULL_VALUE_NOT_ALLOWED;
    case Fault::kOutOfRange:
      return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case Fault::kDamaged:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case Fault::kLimit:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case Fault::kMemorySetting:
      return ERRCODE_CONFIGURATION_LIMIT_EXCEEDED;
    case Fault::kUnreadableFile:
      return ERRCODE_IO_ERROR;
    case Fault::kUnsupported:
      break;
  }
  return ERRCODE_FEATURE_NOT_SUPPORTED;
}

// Outlives the exception without allocating.
struct Report {
  using Text = std::array<char, 1024>;
  int sqlstate;
  Text message;
  Text hint;
} report;

void keep_text(Report::Text& out, const char* text) {
  const int length = pg_encoding_mbcliplen(PG_UTF8, text, static_cast<int>(strnlen(text, 2 * out.size())),
                                           static_cast<int>(out.size()) - 1);
  *std::copy_n(text, length, out.begin()) = '\0';
}

void keep_report(int sqlstate, const char* message, const char* hint) {
  report.sqlstate = sqlstate;
  keep_text(report.message, message);
  keep_text(report.hint, hint);
}

[[noreturn]] pg_noinline void raise_report() {
  if (report.sqlstate == 0) PG_RE_THROW();
  const char* message = unguarded_server_text(report.message.data());
  const char* hint = unguarded_server_text(report.hint.data());
  ereport(ERROR, (errcode(report.sqlstate), errmsg("%s", message), errhint("%s", hint)));
  pg_unreachable();
}

}  // namespace

Datum guard_entry(Datum (*body)(FunctionCallInfo), FunctionCallInfo fcinfo) {
  try {
    return body(fcinfo);
  } catch (const PostgresError&) {
    report.sqlstate = 0;
  } catch (const Error& error) {
    keep_report(sqlstate_of(error.fault()), error.what(), error.hint().c_str());
  } catch (const std::bad_alloc&) {
    keep_report(ERRCODE_OUT_OF_MEMORY, "out of memory",
                "Lower pg_unsupervised.work_mem, so that more goes to a temporary file.");
  } catch (const std::exception& error) {
    keep_report(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION, error.what(),
                "This is a fault in pg_unsupervised. Please report it.");
  }
  raise_report();
}

void guard_call(void (*call)(void*), void* argument) {
  volatile bool failed = false;
  PG_TRY();
  {
    call(argument);
  }
  PG_CATCH();
  {
    failed = true;
  }
  PG_END_TRY();
  if (failed) throw PostgresError();
}

}  // namespace pgu::pg
