// Scorers of clustering models.

#include "base/error.h"
#include "kernels/distance.h"
#include "model/explain.h"
#include "model/linear_map.h"
#include "model/mixture.h"
#include "pg/datum.h"
#include "pg/score_site.h"

namespace pgu::pg {
namespace {

struct Scored {
  ScoreSite& site;
  const Model& model;
  const Clustering& clustering;
  const uint32_t* numbers;
  const double* point;  // null if the row has no score
};

inline Scored scored(FunctionCallInfo fcinfo, const char* function) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (unlikely(cached.clustering == nullptr)) throw_wrong_kind(cached.model, function, "a clustering model");
  return {site, cached.model, *cached.clustering, cached.cluster_numbers, site.point(fcinfo, cached)};
}

double distance_to(const Scored& row, uint32_t label) {
  const Encoding& encoding = row.model.encoding;
  return encoding.distance(
      kernels::squared_distance(row.point, row.clustering.centers()[label], encoding.width()));
}

template <class Of>
Datum by_cluster_number(const Scored& row, const Of& of) {
  row.site.results.clear();
  for (const uint32_t label : row.model.clusters->labels()) row.site.results.push_back(of(label));
  return float_array_datum(row.site.results);
}

std::optional<double> anomaly_of(const Scored& row, const char* function, const char* expected) {
  if (!row.clustering.scores_anomalies()) throw_wrong_kind(row.model, function, expected);
  if (row.point == nullptr) return std::nullopt;
  double score = 0;
  row.clustering.anomaly_scores(row.model.encoding, row.point, 1, row.model.clusters->normal(), &score,
                                row.site.scratch);
  return require_finite(score);
}

}  // namespace

PGU_ENTRY(cluster_assign) {
  const Scored row = scored(fcinfo, "cluster_assign");
  if (row.point == nullptr) return null_result(fcinfo);
  PG_RETURN_INT32(row.numbers[row.clustering.assign_one(row.point, row.site.scratch)]);
}

PGU_ENTRY(distance_to_center) {
  const Scored row = scored(fcinfo, "distance_to_center");
  if (row.point == nullptr) return null_result(fcinfo);
  const uint32_t label = row.clustering.assign_one(row.point, row.site.scratch);
  return label == row.clustering.k() ? null_result(fcinfo) : float_datum(distance_to(row, label));
}

PGU_ENTRY(cluster_distances) {
  const Scored row = scored(fcinfo, "cluster_distances");
  if (row.point == nullptr) return null_result(fcinfo);
  return by_cluster_number(row, [&](uint32_t label) { return distance_to(row, label); });
}

PGU_ENTRY(cluster_probabilities) {
  const Scored row = scored(fcinfo, "cluster_probabilities");
  const auto& mixture = body_as<Mixture>(row.model, "cluster_probabilities", "a mixture from gmm_fit");
  if (row.point == nullptr) return null_result(fcinfo);
  const Mixture::Shares shares = mixture.shares(row.point, 1, row.site.scratch);
  return by_cluster_number(row, [&](uint32_t label) { return shares.values[label]; });
}

PGU_ENTRY(gmm_log_density) {
  const Scored row = scored(fcinfo, "gmm_log_density");
  const auto& mixture = body_as<Mixture>(row.model, "gmm_log_density", "a mixture from gmm_fit");
  if (row.point == nullptr) return null_result(fcinfo);
  return float_datum(*mixture.shares(row.point, 1, row.site.scratch).log_densities +
                     row.model.encoding.log_jacobian(row.point));
}

PGU_ENTRY(anomaly_score) {
  const char* expected = "a k-means, mixture or linear model";
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (cached.clustering == nullptr) {
    const auto& map = body_as<LinearMap>(cached.model, "anomaly_score", expected);
    const double* point = site.point(fcinfo, cached);
    return point != nullptr ? float_datum(map.reconstruction_error(point, site.scratch))
                            : null_result(fcinfo);
  }
  const std::optional<double> score =
      anomaly_of({site, cached.model, *cached.clustering, cached.cluster_numbers, site.point(fcinfo, cached)},
                 "anomaly_score", expected);
  return score ? float_datum(*score) : null_result(fcinfo);
}

PGU_ENTRY(anomaly_percentile) {
  const Scored row = scored(fcinfo, "anomaly_percentile");
  const std::optional<double> score = anomaly_of(row, "anomaly_percentile", "a k-means or mixture model");
  return score ? float_datum(row.model.ranks->share_below(*score)) : null_result(fcinfo);
}

PGU_ENTRY(cluster_explain) {
  const Scored row = scored(fcinfo, "cluster_explain");
  RowWriter rows(fcinfo);
  if (row.point == nullptr) return 0;
  const std::vector<std::string> names = row.model.encoding.feature_names();
  for (const Reason& reason :
       explain(row.model, row.clustering, row.site.raw(), row.point, row.site.scratch)) {
    rows.add({text_datum(names[reason.feature]), float_datum(reason.value), float_datum(reason.center),
              float_datum(reason.contribution)});
  }
  return 0;
}

}  // namespace pgu::pg
