#include "pg/runtime/guard.h"
#include "base/error.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

// The error itself stays on PostgreSQL's error stack.
struct PostgresError {};

constexpr std::pair<Fault, int> kSqlstates[] = {
    {Fault::kBadParameter, ERRCODE_INVALID_PARAMETER_VALUE},
    {Fault::kBadData, ERRCODE_DATA_EXCEPTION},
    {Fault::kUnsolved, ERRCODE_DATA_EXCEPTION},
    {Fault::kBadText, ERRCODE_INVALID_TEXT_REPRESENTATION},
    {Fault::kWrongType, ERRCODE_DATATYPE_MISMATCH},
    {Fault::kMissingColumn, ERRCODE_UNDEFINED_COLUMN},
    {Fault::kDuplicateColumn, ERRCODE_DUPLICATE_COLUMN},
    {Fault::kMissingValue, ERRCODE_NULL_VALUE_NOT_ALLOWED},
    {Fault::kOutOfRange, ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE},
    {Fault::kDamaged, ERRCODE_INVALID_BINARY_REPRESENTATION},
    {Fault::kLimit, ERRCODE_PROGRAM_LIMIT_EXCEEDED},
    {Fault::kMemorySetting, ERRCODE_CONFIGURATION_LIMIT_EXCEEDED},
    {Fault::kUnreadableFile, ERRCODE_IO_ERROR},
    {Fault::kUnsupported, ERRCODE_FEATURE_NOT_SUPPORTED},
};
static_assert(std::size(kSqlstates) == std::to_underlying(Fault::kUnsupported) + 1);

// Outlives the exception without allocating.
struct Report {
  using Text = std::array<char, 8192>;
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
    keep_report(std::ranges::find(kSqlstates, error.fault(), &std::pair<Fault, int>::first)->second,
                error.what(), error.hint().c_str());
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
