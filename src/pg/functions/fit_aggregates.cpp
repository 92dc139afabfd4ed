// The support functions of every fitting aggregate and of feature_sketch.

#include "base/error.h"
#include "fit/group_fit.h"
#include "methods/all.h"
#include "pg/functions/fit_arguments.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

// About what an empty group holds outside PostgreSQL's memory.
constexpr size_t kGroupBytes = 768;

struct FitState {
  FitState(std::shared_ptr<Query> query, std::shared_ptr<FitArguments> arguments)
      : query(std::move(query)),
        arguments(std::move(arguments)),
        fit(this->query->enter(), this->arguments->options()) {}

  std::shared_ptr<Query> query;
  std::shared_ptr<FitArguments> arguments;
  GroupFit fit;
};

void add_sketch(GroupFit& fit, Datum sketch, double weight, Context& context) {
  if (weight != 1) {
    throw Error(Fault::kBadParameter, formatted("expected a weight of 1 for a sketch, got {}", weight),
                "Pass weights to feature_sketch, with the rows.");
  }
  const Reservation memory = context.reserve(
      static_cast<double>(call_postgres([&] { return toast_raw_datum_size(sketch); })), "a sketch");
  fit.add_sketch(content_bytes(sketch));
}

Datum step(FunctionCallInfo fcinfo, const Method& method) {
  const Signature signature =
      method.n.kind == SecondArgument::Kind::kNone ? Signature{0, 2, 3} : Signature{2, 3, 4};
  FitSite& site = call_site<FitSite>(fcinfo, method, signature);
  auto* state = state_of<FitState>(fcinfo);
  if (unlikely(state == nullptr)) {
    state = make_in<FitState>(aggregate_memory(fcinfo), kGroupBytes, site.query(),
                              site.arguments_for_new_group(fcinfo));
  }
  const double weight = site.begin_row(fcinfo, *state->arguments);
  if (weight == 0) PG_RETURN_POINTER(state);
  if (site.type().form == Form::kBytea) {
    if (!PG_ARGISNULL(1)) add_sketch(state->fit, PG_GETARG_DATUM(1), weight, site.query()->enter());
  } else if (PG_ARGISNULL(1)) {
    state->fit.skip();
  } else {
    state->arguments->reader(site.type()).add(state->fit, PG_GETARG_DATUM(1), weight);
  }
  PG_RETURN_POINTER(state);
}

struct CombineSite {
  explicit CombineSite(FunctionCallInfo fcinfo) : query(Query::of(fcinfo)) {}

  std::shared_ptr<Query> query;
  std::shared_ptr<FitArguments> last;
};

}  // namespace

#define PGU_STEP(function) \
  PGU_ENTRY(function##_step) { return step(fcinfo, function); }
PGU_METHODS(PGU_STEP, PGU_IGNORE)

PGU_ENTRY(fit_final) {
  auto* state = state_of<FitState>(fcinfo);
  if (state == nullptr) return null_result(fcinfo);
  state->query->enter();
  const std::optional<std::string> bytes = state->fit.finish();
  return bytes ? bytea_datum(*bytes) : null_result(fcinfo);
}

PGU_ENTRY(fit_serialize) {
  auto* state = state_of<FitState>(fcinfo);
  state->query->enter();
  ByteWriter out;
  state->arguments->write(out);
  state->fit.write_partial(out);
  return bytea_datum(out.bytes());
}

// The bytes go to fit_combine as they are, which reads them straight into its state.
PGU_ENTRY(fit_deserialize) { return PG_GETARG_DATUM(0); }

PGU_ENTRY(fit_combine) {
  auto* state = state_of<FitState>(fcinfo);
  if (PG_ARGISNULL(1)) return state != nullptr ? PointerGetDatum(state) : null_result(fcinfo);
  auto& site = call_site<CombineSite>(fcinfo);
  Context& context = site.query->enter();
  ByteReader in(content_bytes(PG_GETARG_DATUM(1)));
  const FitArguments::Stored given = FitArguments::read(in);
  if (state == nullptr) {
    if (!site.last || !site.last->has_n(given.n) || !site.last->has_options(given.options)) {
      site.last = std::make_shared<FitArguments>(context, *given.method, given.n, given.options);
    }
    state = make_in<FitState>(aggregate_memory(fcinfo), kGroupBytes, site.query, site.last);
  }
  state->arguments->require_same(given.n, given.options);
  state->fit.add_partial(in.get_raw(in.remaining()));
  PG_RETURN_POINTER(state);
}

}  // namespace pgu::pg
