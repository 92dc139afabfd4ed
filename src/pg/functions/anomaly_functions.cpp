#include "model/anomaly.h"
#include "model/readable.h"
#include "pg/functions/score_site.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

namespace pgu::pg {
namespace {

constexpr std::string_view kScoredModels =
    "a model of anomalies, k-means, a mixture, topics or linear components";

std::optional<double> anomaly_of(FunctionCallInfo fcinfo, ScoreSite& site, const CachedModel& cached) {
  const double* point = site.point(fcinfo, cached);
  if (point == nullptr) return std::nullopt;
  return anomaly_score(cached.model, *cached.anomalies, site.raw(), point, site.scratch);
}

}  // namespace

PGU_ROW_SCORER(anomaly_score) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (cached.anomalies == nullptr) throw_wrong_kind(cached.model, "anomaly_score", kScoredModels);
  const std::optional<double> score = anomaly_of(fcinfo, site, cached);
  return score ? float_datum(*score) : null_result(fcinfo);
}

PGU_ROW_SCORER(anomaly_percentile) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (cached.anomalies == nullptr) throw_wrong_kind(cached.model, "anomaly_percentile", kScoredModels);
  if (!cached.model.ranks) {
    throw Error(Fault::kBadParameter,
                "anomaly_percentile expects a model with percentiles, got a linear model of version 0.1.0",
                "Fit it again.");
  }
  const std::optional<double> score = anomaly_of(fcinfo, site, cached);
  return score ? float_datum(cached.model.ranks->share_below(*score)) : null_result(fcinfo);
}

PGU_ENTRY(anomaly_explain) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  if (cached.anomalies == nullptr) throw_wrong_kind(cached.model, "anomaly_explain", kScoredModels);
  const bool has_score = site.point(fcinfo, cached) != nullptr;
  RowWriter rows(fcinfo);
  if (!has_score) return 0;
  const Encoding& encoding = cached.model.encoding;
  const Layout& layout = encoding.layout();
  const auto text = [](const std::string& value) { return text_datum(value); };
  for (const auto& [first, expected, contribution] :
       explain_anomaly(cached.model, *cached.anomalies, site.raw(), check_interrupts)) {
    const size_t column = layout.column_of(first);
    std::optional<std::string> value = readable_slots(encoding, first, {site.raw() + first, expected.size()});
    if (layout.is_category(first) && site.texts()[column].text.data() != nullptr)
      value = site.texts()[column].spelling;
    rows.add({text(layout.shape() == Shape::kPoint ? layout.slot_name(first) : layout.columns()[column].name),
              value.transform(text), readable_slots(encoding, first, expected).transform(text),
              float_datum(contribution)});
  }
  return 0;
}

}  // namespace pgu::pg
