// Scorers of clustering models.

#include "base/error.h"
#include "kernels/distance.h"
#include "model/cluster_tree.h"
#include "model/explain.h"
#include "pg/functions/score_site.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

struct Scored {
  ScoreSite& site;
  const Model& model;
  const Clustering& clustering;
  const Probabilities* probabilities;
  const uint32_t* numbers;
  const double* point;  // null if the row has no score
};

inline Scored scored(FunctionCallInfo fcinfo, const char* function) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (unlikely(cached.clustering == nullptr)) throw_wrong_kind(cached.model, function, "a clustering model");
  return {site,
          cached.model,
          *cached.clustering,
          cached.probabilities,
          cached.cluster_numbers,
          site.point(fcinfo, cached)};
}

double distance_to(const Scored& row, uint32_t label) {
  const Encoding& encoding = row.model.encoding;
  return encoding.distance(
      kernels::squared_distance(row.point, row.clustering.centers()[label], encoding.width()));
}

std::optional<Probabilities::Shares> shares_of(const Scored& row, const char* function) {
  if (row.probabilities == nullptr) throw_wrong_kind(row.model, function, "a mixture from gmm_fit");
  if (row.point == nullptr) return std::nullopt;
  return row.probabilities->shares(row.point, 1, row.site.scratch);
}

// The values are in the order of the clusters' numbers, and a number that no cluster has gets NULL.
Datum array_with_gaps(const ClusterTable& table, std::span<const double> values) {
  int length = static_cast<int>(table.number(table.labels().back()));
  std::vector<Datum> elements(length);
  const auto nulls = std::make_unique<bool[]>(length);
  std::fill_n(nulls.get(), length, true);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t at = table.number(table.labels()[i]) - 1;
    elements[at] = float_datum(values[i]);
    nulls[at] = false;
  }
  int first = 1;
  return PointerGetDatum(call_postgres([&] {
    return construct_md_array(elements.data(), nulls.get(), 1, &length, &first, FLOAT8OID, sizeof(double),
                              FLOAT8PASSBYVAL, TYPALIGN_DOUBLE);
  }));
}

template <class Of>
Datum by_cluster_number(const Scored& row, const Of& of) {
  const ClusterTable& table = *row.model.clusters;
  row.site.results.clear();
  for (const uint32_t label : table.labels()) row.site.results.push_back(of(label));
  const bool has_gaps = table.k() > 0 && table.number(table.labels().back()) > table.k();
  return has_gaps ? array_with_gaps(table, row.site.results) : float_array_datum(row.site.results);
}

// From 0.
size_t checked_level(int level, const Levels* levels) {
  const size_t count = levels != nullptr ? levels->tree().levels().size() : 1;
  if (level >= 1 && std::cmp_less_equal(level, count)) return level - 1;
  throw Error(Fault::kBadParameter,
              formatted("cluster_assign expects a level from 1 to {}, got {}", count, level),
              "cluster_tree(model) lists the levels. Leave the level out for the default one.");
}

}  // namespace

PGU_ROW_SCORER(cluster_assign) {
  const Scored row = scored(fcinfo, "cluster_assign");
  if (PG_NARGS() > 2 && !row.site.takes_columns()) {
    const auto* levels = row.model.offers<Levels>();
    const size_t level = checked_level(PG_GETARG_INT32(2), levels);
    if (levels != nullptr && row.point != nullptr) {
      const uint32_t label = levels->tree().ancestor(levels->leaf_of(row.point, row.site.scratch), level);
      PG_RETURN_INT32(levels->tree().levels()[level].numbers[label]);
    }
  }
  if (row.point == nullptr) return null_result(fcinfo);
  PG_RETURN_INT32(row.numbers[row.clustering.assign_one(row.point, row.site.scratch)]);
}

PGU_ROW_SCORER(distance_to_center) {
  const Scored row = scored(fcinfo, "distance_to_center");
  if (row.point == nullptr) return null_result(fcinfo);
  const uint32_t label = row.clustering.assign_one(row.point, row.site.scratch);
  return label == row.clustering.k() ? null_result(fcinfo) : float_datum(distance_to(row, label));
}

PGU_ROW_SCORER(cluster_distances) {
  const Scored row = scored(fcinfo, "cluster_distances");
  if (row.point == nullptr) return null_result(fcinfo);
  return by_cluster_number(row, [&](uint32_t label) { return distance_to(row, label); });
}

PGU_ROW_SCORER(cluster_probabilities) {
  const Scored row = scored(fcinfo, "cluster_probabilities");
  const std::optional shares = shares_of(row, "cluster_probabilities");
  if (!shares) return null_result(fcinfo);
  return by_cluster_number(row, [&](uint32_t label) { return shares->values[label, 0]; });
}

PGU_ROW_SCORER(gmm_log_density) {
  const Scored row = scored(fcinfo, "gmm_log_density");
  const std::optional shares = shares_of(row, "gmm_log_density");
  return shares ? float_datum(*shares->log_densities + row.model.encoding.log_jacobian(row.point))
                : null_result(fcinfo);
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
