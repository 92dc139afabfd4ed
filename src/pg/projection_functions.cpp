// Scorers and readers of models that reduce dimensions.

#include "base/error.h"
#include "model/linear_map.h"
#include "pg/datum.h"
#include "pg/score_site.h"

namespace pgu::pg {
namespace {

// Each of these functions is named after the one method that it serves.
[[noreturn]] void throw_other_method(const Model& model, std::string_view method, std::string_view action) {
  throw_wrong_kind(model, concat(method, "_", action), concat("a model from ", method, "_fit"));
}

const LinearMap& linear_map(const Model& model, std::string_view method, std::string_view action) {
  const auto* map = dynamic_cast<const LinearMap*>(model.body.get());
  if (map == nullptr || model.method != method) throw_other_method(model, method, action);
  return *map;
}

inline Datum project(FunctionCallInfo fcinfo, std::string_view method) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (unlikely(cached.projection == nullptr || cached.model.method != method))
    throw_other_method(cached.model, method, "project");
  const double* point = site.point(fcinfo, cached);
  if (point == nullptr) return null_result(fcinfo);
  site.results.resize(cached.projection->k());
  cached.projection->project(point, site.results.data(), site.scratch);
  return float_array_datum(site.results);
}

Datum reconstruct(FunctionCallInfo fcinfo, std::string_view method) {
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  const LinearMap& map = linear_map(model, method, "reconstruct");
  std::vector<double> projected;
  PointReader({FLOAT8ARRAYOID, Form::kArray, Form::kFloat8})
      .read(PG_GETARG_DATUM(1), Unit::kPlain, projected);
  if (projected.size() != map.k()) {
    throw Error(Fault::kBadData, concat("expected ", map.k(), " projected values, got ", projected.size()),
                concat("Pass the result of ", method, "_project with the same model."));
  }
  if (!std::all_of(projected.begin(), projected.end(), [](double x) { return std::isfinite(x); }))
    return null_result(fcinfo);
  std::vector<double> features(model.encoding.width());
  map.reconstruct(projected.data(), features.data());
  model.encoding.point_to_features(features.data(), features.data());
  return float_array_datum(features);
}

Datum loadings(FunctionCallInfo fcinfo, std::string_view method) {
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  const Matrix& loadings = linear_map(model, method, "components").parameters().loadings;
  RowWriter rows(fcinfo);
  for (size_t c = 0; c < loadings.rows(); ++c)
    rows.add({Int32GetDatum(c + 1), float_array_datum({loadings[c], loadings.columns()})});
  return 0;
}

}  // namespace

PGU_ENTRY(pca_project) { return project(fcinfo, "pca"); }
PGU_ENTRY(factor_project) { return project(fcinfo, "factor"); }
PGU_ENTRY(ica_project) { return project(fcinfo, "ica"); }
PGU_ENTRY(isomap_project) { return project(fcinfo, "isomap"); }
PGU_ENTRY(lle_project) { return project(fcinfo, "lle"); }

PGU_ENTRY(pca_reconstruct) { return reconstruct(fcinfo, "pca"); }
PGU_ENTRY(factor_reconstruct) { return reconstruct(fcinfo, "factor"); }
PGU_ENTRY(ica_reconstruct) { return reconstruct(fcinfo, "ica"); }

PGU_ENTRY(factor_components) { return loadings(fcinfo, "factor"); }
PGU_ENTRY(ica_components) { return loadings(fcinfo, "ica"); }

PGU_ENTRY(pca_components) {
  const Model& model = call_site<ModelArgument>(fcinfo).get(fcinfo).model;
  const LinearMap::Parameters& map = linear_map(model, "pca", "components").parameters();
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
