// scatter_plot and model_plot.

#include "base/error.h"
#include "pg/functions/model_cache.h"
#include "pg/input/category_reader.h"
#include "pg/input/json.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"
#include "plot/model_plot.h"
#include "plot/scatter_plot.h"

namespace pgu::pg {
namespace {

constexpr int kLabelArgument = 3;
constexpr int kOptionsArgument = 4;

bool is_given(FunctionCallInfo fcinfo, int argument) {
  return argument < PG_NARGS() && !PG_ARGISNULL(argument);
}

plot::PlotOptions options_of(FunctionCallInfo fcinfo, int argument, std::string_view function) {
  return plot::PlotOptions::parse(
      function, is_given(fcinfo, argument) ? from_jsonb(PG_GETARG_DATUM(argument)) : Value());
}

// Labels of any type, as psql would show them.
class LabelPrinter {
 public:
  explicit LabelPrinter(FunctionCallInfo fcinfo) : type_(Type::of(argument_type(fcinfo, kLabelArgument))) {
    call_postgres([&] {
      Oid function = InvalidOid;
      bool is_varlena = false;
      getTypeOutputInfo(type_.oid, &function, &is_varlena);
      fmgr_info_cxt(function, &output_, fcinfo->flinfo->fn_mcxt);
    });
  }

  std::string_view print(Datum datum) {
    if (type_.is_category()) return normalize_category(type_.unit(), text_of(type_.form, datum));
    return to_utf8(call_postgres([&] { return OutputFunctionCall(&output_, datum); }));
  }

 private:
  Type type_;
  FmgrInfo output_{};
};

struct ScatterOptions {
  std::string bytes;  // empty for NULL
  plot::PlotOptions parsed;
};

struct ScatterSite {
  explicit ScatterSite(FunctionCallInfo fcinfo) : query(Query::of(fcinfo)) {
    if (PG_NARGS() > kLabelArgument) labels.emplace(fcinfo);
  }

  std::shared_ptr<Query> query;
  std::optional<LabelPrinter> labels;
  // The latest, which the groups that have the same share.
  std::shared_ptr<const ScatterOptions> options = std::make_shared<ScatterOptions>();
};

struct ScatterState {
  explicit ScatterState(const ScatterSite& site)
      : query(site.query), options(site.options), plot(query->enter()) {}

  std::shared_ptr<Query> query;
  std::shared_ptr<const ScatterOptions> options;
  plot::ScatterPlot plot;
};

double coordinate(FunctionCallInfo fcinfo, int argument) {
  return PG_ARGISNULL(argument) ? kMissing : PG_GETARG_FLOAT8(argument);
}

}  // namespace

PGU_ENTRY(scatter_plot_step) {
  auto& site = call_site<ScatterSite>(fcinfo);
  site.query->enter();
  const std::string_view options =
      is_given(fcinfo, kOptionsArgument) ? content_bytes(PG_GETARG_DATUM(kOptionsArgument)) : "";
  if (options != site.options->bytes)
    site.options = std::make_shared<ScatterOptions>(std::string(options),
                                                    options_of(fcinfo, kOptionsArgument, "scatter_plot"));
  auto* state = state_for<ScatterState>(fcinfo, 2 * kKiB, site);
  if (options != state->options->bytes) {
    throw Error(Fault::kBadParameter,
                "scatter_plot expects the same options on every row of a group, got different ones",
                "Pass a constant, a parameter or a subquery.");
  }
  plot::Label label;
  if (site.labels && !PG_ARGISNULL(kLabelArgument))
    label = site.labels->print(PG_GETARG_DATUM(kLabelArgument));
  state->plot.add(coordinate(fcinfo, 1), coordinate(fcinfo, 2), label);
  PG_RETURN_POINTER(state);
}

PGU_ENTRY(scatter_plot_final) {
  if (PG_ARGISNULL(0)) return null_result(fcinfo);
  const auto* state = state_of<ScatterState>(fcinfo);
  state->query->enter();
  const std::optional<std::string> svg = state->plot.svg(state->options->parsed);
  return svg ? text_datum(*svg) : null_result(fcinfo);
}

PGU_ENTRY(model_plot) {
  if (PG_ARGISNULL(0)) return null_result(fcinfo);
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  std::optional<std::string_view> kind;
  if (is_given(fcinfo, 1)) kind = to_utf8(content_bytes(PG_GETARG_DATUM(1)));
  return text_datum(plot::model_plot(model, kind, options_of(fcinfo, 2, "model_plot"), check_interrupts));
}

}  // namespace pgu::pg
