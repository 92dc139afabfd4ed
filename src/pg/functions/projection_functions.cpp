// Scorers and readers of models that reduce dimensions.

#include "base/error.h"
#include "methods/all.h"
#include "pg/functions/score_site.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

// Each of these functions is named after the one method that it serves.
[[noreturn]] void throw_other_method(const Model& model, std::string_view method, std::string_view action) {
  throw_wrong_kind(model, formatted("{}_{}", method, action), formatted("a model from {}_fit", method));
}

const Components& components_of(const Model& model, std::string_view method, std::string_view action) {
  const auto* map = model.offers<Components>();
  if (map == nullptr || model.method != method) throw_other_method(model, method, action);
  return *map;
}

inline Datum project(FunctionCallInfo fcinfo, std::string_view method) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (unlikely(cached.reduction == nullptr || cached.model.method != method))
    throw_other_method(cached.model, method, "project");
  const double* point = site.point(fcinfo, cached);
  if (point == nullptr) return null_result(fcinfo);
  site.results.resize(cached.reduction->k());
  cached.reduction->project(point, site.results.data(), site.scratch);
  return float_array_datum(site.results);
}

Datum reconstruct(FunctionCallInfo fcinfo, std::string_view method) {
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  const Components& map = components_of(model, method, "reconstruct");
  std::vector<double> projected;
  PointReader({FLOAT8ARRAYOID, Form::kArray, Form::kFloat8})
      .read(PG_GETARG_DATUM(1), Unit::kPlain, projected);
  if (projected.size() != model.body->k()) {
    throw Error(Fault::kBadData,
                formatted("expected {} projected values, got {}", model.body->k(), projected.size()),
                formatted("Pass the result of {}_project with the same model.", method));
  }
  if (!std::ranges::all_of(projected, [](double x) { return std::isfinite(x); })) return null_result(fcinfo);
  std::vector<double> features(model.encoding.width());
  map.reconstruct(projected.data(), features.data());
  model.encoding.point_to_features(features.data(), features.data());
  return float_array_datum(features);
}

Datum components(FunctionCallInfo fcinfo, std::string_view method) {
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  const Matrix& loadings = components_of(model, method, "components").parameters().loadings;
  RowWriter rows(fcinfo);
  for (size_t c = 0; c < loadings.rows(); ++c)
    rows.add({Int32GetDatum(c + 1), float_array_datum({loadings[c], loadings.columns()})});
  return 0;
}

}  // namespace

#define PGU_ENTRY_TO_project PGU_ROW_SCORER
#define PGU_ENTRY_TO_reconstruct PGU_ENTRY
#define PGU_ENTRY_TO_components PGU_ENTRY
#define PGU_SCORER(method, action) \
  PGU_ENTRY_TO_##action(method##_##action) { return action(fcinfo, #method); }
PGU_METHODS(PGU_IGNORE, PGU_SCORER)

PGU_ENTRY(pca_components) {
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  const Components::Parameters& map = components_of(model, "pca", "components").parameters();
  RowWriter rows(fcinfo);
  double kept = 0;
  for (size_t c = 0; c < map.variances.size(); ++c) {
    kept += map.variances[c];
    rows.add({Int32GetDatum(c + 1), float_datum(map.variances[c]),
              float_datum(map.variances[c] / map.total_variance), float_datum(kept / map.total_variance),
              float_array_datum({map.loadings[c], map.loadings.columns()})});
  }
  return 0;
}

}  // namespace pgu::pg
