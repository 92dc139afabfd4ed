// The support functions of every fitting aggregate and of feature_sketch.

#include "base/error.h"
#include "fit/group_fit.h"
#include "pg/datum.h"
#include "pg/fit_arguments.h"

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

FitState* state_of(FunctionCallInfo fcinfo) {
  return PG_ARGISNULL(0) ? nullptr : reinterpret_cast<FitState*>(PG_GETARG_POINTER(0));
}

void add_sketch(GroupFit& fit, Datum sketch, double weight, Context& context) {
  if (weight != 1) {
    throw Error(Fault::kBadParameter, concat("expected a weight of 1 for a sketch, got ", weight),
                "Pass weights to feature_sketch, with the rows.");
  }
  const Reservation memory = context.reserve(
      static_cast<double>(call_postgres([&] { return toast_raw_datum_size(sketch); })), "a sketch");
  fit.add_sketch(content_bytes(sketch));
}

Datum step(FunctionCallInfo fcinfo, std::string_view method, Signature signature = {2, 3, 4}) {
  FitSite& site = call_site<FitSite>(fcinfo, method, signature);
  FitState* state = state_of(fcinfo);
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

PGU_ENTRY(kmeans_agg_step) { return step(fcinfo, "kmeans"); }
PGU_ENTRY(gmm_fit_step) { return step(fcinfo, "gmm"); }
PGU_ENTRY(pca_fit_step) { return step(fcinfo, "pca"); }
PGU_ENTRY(factor_fit_step) { return step(fcinfo, "factor"); }
PGU_ENTRY(ica_fit_step) { return step(fcinfo, "ica"); }
PGU_ENTRY(spectral_fit_step) { return step(fcinfo, "spectral"); }
PGU_ENTRY(hdbscan_fit_step) { return step(fcinfo, "hdbscan"); }
PGU_ENTRY(dbscan_fit_step) { return step(fcinfo, "dbscan"); }
PGU_ENTRY(isomap_fit_step) { return step(fcinfo, "isomap"); }
PGU_ENTRY(lle_fit_step) { return step(fcinfo, "lle"); }
PGU_ENTRY(feature_sketch_step) { return step(fcinfo, "sketch", {0, 2, 3}); }

PGU_ENTRY(fit_final) {
  FitState* state = state_of(fcinfo);
  if (state == nullptr) return null_result(fcinfo);
  state->query->enter();
  const std::optional<std::string> bytes = state->fit.finish();
  return bytes ? bytea_datum(*bytes) : null_result(fcinfo);
}

PGU_ENTRY(fit_serialize) {
  FitState* state = state_of(fcinfo);
  state->query->enter();
  ByteWriter out;
  state->arguments->write(out);
  state->fit.write_partial(out);
  return bytea_datum(out.bytes());
}

// The bytes go to fit_combine as they are, which reads them straight into its state.
PGU_ENTRY(fit_deserialize) { return PG_GETARG_DATUM(0); }

PGU_ENTRY(fit_combine) {
  FitState* state = state_of(fcinfo);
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
