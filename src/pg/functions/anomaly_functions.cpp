#include "model/anomaly.h"
#include "pg/functions/score_site.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

std::optional<double> anomaly_of(FunctionCallInfo fcinfo, ScoreSite& site, const CachedModel& cached) {
  const double* point = site.point(fcinfo, cached);
  if (point == nullptr) return std::nullopt;
  return anomaly_score(cached.model, *cached.anomalies, site.raw(), point, site.scratch);
}

}  // namespace

PGU_ROW_SCORER(anomaly_score) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (cached.anomalies == nullptr)
    throw_wrong_kind(cached.model, "anomaly_score", "a k-means, mixture or linear model");
  const std::optional<double> score = anomaly_of(fcinfo, site, cached);
  return score ? float_datum(*score) : null_result(fcinfo);
}

PGU_ROW_SCORER(anomaly_percentile) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (cached.anomalies == nullptr || !cached.model.ranks)
    throw_wrong_kind(cached.model, "anomaly_percentile", "a k-means or mixture model");
  const std::optional<double> score = anomaly_of(fcinfo, site, cached);
  return score ? float_datum(cached.model.ranks->share_below(*score)) : null_result(fcinfo);
}

}  // namespace pgu::pg
