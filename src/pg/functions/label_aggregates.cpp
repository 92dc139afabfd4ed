// silhouette_agg and adjusted_rand_agg.

#include "labels/adjusted_rand.h"
#include "labels/silhouette.h"
#include "pg/functions/fit_arguments.h"
#include "pg/input/label_codes.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

constexpr const OptionSpec* kSilhouetteOptions[] = {&kMetricOption};
constexpr Method silhouette_agg{
    .name = "silhouette", .function = "silhouette_agg", .options = kSilhouetteOptions};

struct SilhouetteSite {
  explicit SilhouetteSite(FunctionCallInfo fcinfo)
      : fit(fcinfo, silhouette_agg, {0, 3, 0}), labels(fcinfo, 2) {}

  FitSite fit;
  LabelType labels;
};

struct SilhouetteState {
  SilhouetteState(FunctionCallInfo fcinfo, SilhouetteSite& site)
      : query(site.fit.query()),
        arguments(site.fit.arguments_for_new_group(fcinfo)),
        type(site.labels),
        codes(query->enter(), aggregate_memory(fcinfo)) {}

  Collector* collector() {
    if (silhouette) silhouette->set_label(label);
    return silhouette.get();
  }
  void start(std::shared_ptr<const Layout> layout) {
    silhouette = std::make_unique<Silhouette>(query->enter(), std::move(layout));
  }
  void skip() {}
  std::optional<double> result() {
    return silhouette ? silhouette->result(codes.canonical_codes(type)) : std::nullopt;
  }

  std::shared_ptr<Query> query;
  std::shared_ptr<FitArguments> arguments;
  LabelType& type;
  LabelCodes codes;
  std::unique_ptr<Silhouette> silhouette;
  double label = 0;
};

struct RandSite {
  explicit RandSite(FunctionCallInfo fcinfo)
      : query(Query::of(fcinfo)), first(fcinfo, 1), second(fcinfo, 2) {}

  std::shared_ptr<Query> query;
  LabelType first;
  LabelType second;
};

struct RandState {
  RandState(FunctionCallInfo fcinfo, std::shared_ptr<Query> query)
      : query(std::move(query)),
        first(this->query->enter(), aggregate_memory(fcinfo)),
        second(this->query->enter(), aggregate_memory(fcinfo)),
        index(this->query->enter()) {}
  std::optional<double> result() { return index.result(); }

  std::shared_ptr<Query> query;
  LabelCodes first;
  LabelCodes second;
  AdjustedRand index;
};

template <class State>
Datum final_score(FunctionCallInfo fcinfo) {
  if (PG_ARGISNULL(0)) return null_result(fcinfo);
  auto* state = state_of<State>(fcinfo);
  state->query->enter();
  const std::optional<double> score = state->result();
  return score ? float_datum(*score) : null_result(fcinfo);
}

}  // namespace

PGU_ENTRY(silhouette_agg_step) {
  auto& site = call_site<SilhouetteSite>(fcinfo);
  auto* state = state_for<SilhouetteState>(fcinfo, sizeof(Silhouette), fcinfo, site);
  site.fit.begin_row(fcinfo, *state->arguments);
  if (PG_ARGISNULL(1) || PG_ARGISNULL(2)) PG_RETURN_POINTER(state);
  state->label = state->codes.code(site.labels, PG_GETARG_DATUM(2));
  state->arguments->reader(site.fit.type()).add(*state, PG_GETARG_DATUM(1), 1);
  PG_RETURN_POINTER(state);
}

PGU_ENTRY(silhouette_agg_final) { return final_score<SilhouetteState>(fcinfo); }

PGU_ENTRY(adjusted_rand_agg_step) {
  auto& site = call_site<RandSite>(fcinfo);
  site.query->enter();
  auto* state = state_for<RandState>(fcinfo, 0, fcinfo, site.query);
  if (!PG_ARGISNULL(1) && !PG_ARGISNULL(2))
    state->index.add(state->first.code(site.first, PG_GETARG_DATUM(1)),
                     state->second.code(site.second, PG_GETARG_DATUM(2)));
  PG_RETURN_POINTER(state);
}

PGU_ENTRY(adjusted_rand_agg_final) { return final_score<RandState>(fcinfo); }

}  // namespace pgu::pg
