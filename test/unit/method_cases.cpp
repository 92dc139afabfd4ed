#include "unit/method_cases.h"

#include "model/anomaly.h"
#include "model/changes.h"
#include "model/cluster_tree.h"
#include "model/explain.h"
#include "model/linear_map.h"
#include "model/mixture.h"
#include "model/readable.h"

namespace pgu::test {
namespace {

using Outputs = Array<double>;

void append(Outputs& outputs, std::span<const double> values) {
  outputs.insert(outputs.end(), values.begin(), values.end());
}

void describe_clusters(const Model& model, Outputs& outputs) {
  append(outputs, model.feature_centers());
  model.clusters->for_each_profile_row([&](const ClusterTable::ProfileRow& row) {
    append(outputs, std::array{row.mean, row.deviation, row.overall_mean, row.z});
  });
  for (const ClusterChange& change : cluster_changes(model, model, never_cancel))
    outputs.push_back(change.shift);
  const auto* mixture = dynamic_cast<const Mixture*>(model.body.get());
  for (const uint32_t label : model.clusters->labels()) {
    append(outputs, std::array{model.clusters->size(label), model.clusters->share(label)});
    if (mixture != nullptr) append(outputs, mixture->feature_covariance(model.encoding, label, never_cancel));
  }
}

void score_clustering(const Model& model, const Clustering& clustering, const double* raw,
                      const double* point, Outputs& outputs) {
  Scratch scratch;
  outputs.push_back(model.clusters->number(clustering.assign_one(point, scratch)));
  if (const auto* nested = model.offers<Levels>()) {
    const ClusterTree& tree = nested->tree();
    for (size_t at = 0; at < tree.levels().size(); ++at)
      outputs.push_back(tree.levels()[at].numbers[tree.ancestor(nested->leaf_of(point, scratch), at)]);
  }
  for (const Reason& reason : explain(model, clustering, raw, point, scratch))
    append(outputs, std::array{reason.value, reason.center, reason.contribution});

  if (const auto* mixture = dynamic_cast<const Mixture*>(&clustering)) {
    const Mixture::Shares shares = mixture->shares(point, 1, scratch);
    append(outputs, {shares.values.data_handle(), mixture->k()});
    outputs.push_back(*shares.log_densities + model.encoding.log_jacobian(point));
  }
}

void score_projection(const Model& model, const DimensionReduction& projection, const double* point,
                      Outputs& outputs) {
  Scratch scratch;
  Array<double> scores(projection.k());
  projection.project(point, scores.data(), scratch);
  append(outputs, scores);
  if (const auto* map = dynamic_cast<const LinearMap*>(&projection)) {
    Array<double> rebuilt(model.encoding.width());
    map->reconstruct(scores.data(), rebuilt.data());
    model.encoding.point_to_features(rebuilt.data(), rebuilt.data());
    append(outputs, rebuilt);
  }
}

}  // namespace

const std::vector<MethodCase>& method_cases() {
  static const std::vector<MethodCase> cases = {
      {"kmeans", {"kmeans", 3}},
      {"kmeans_chosen", {"kmeans", std::nullopt, {{"k_max", 5}}}},
      {"kmeans_balanced", {"kmeans", 3, {{"balance", true}}}},
      {"kmeans_within_radius", {"kmeans", 3, {{"max_radius", 6}}}},
      {"kmeans_stability", {"kmeans", 3, {{"stability", true}}}},
      {"gmm_full", {"gmm", 3, {{"restarts", 1}}}},
      {"gmm_diag", {"gmm", 3, {{"restarts", 1}, {"covariance", "diag"}}}},
      {"gmm_tied", {"gmm", 3, {{"restarts", 1}, {"covariance", "tied"}}}},
      {"gmm_spherical", {"gmm", 3, {{"restarts", 1}, {"covariance", "spherical"}}}},
      {"gmm_chosen", {"gmm", std::nullopt, {{"k_max", 3}}}},
      {"pca", {"pca", 2}},
      {"pca_whitened", {"pca", std::nullopt, {{"whiten", true}}}},
      {"factor", {"factor", 1}},
      {"ica", {"ica", 2}},
      {"spectral", {"spectral", 3}},
      {"topic", {"topic", 3, {{"metric", "euclidean"}}}},
      {"topic_chosen", {"topic", std::nullopt, {{"metric", "euclidean"}}}},
      {"hdbscan", {"hdbscan", 5}},
      {"dbscan", {"dbscan"}},
      {"umap", {"umap", 2}},
      {"isomap", {"isomap", 2}},
      {"lle", {"lle", 2}},
      {"anomaly", {"anomaly"}},
  };
  return cases;
}

std::ostream& operator<<(std::ostream& out, const MethodCase& method_case) { return out << method_case.name; }

Table mixed_table(size_t rows, uint64_t seed) {
  Matrix values = blobs(rows, 5, 3, seed);
  for (size_t i = 0; i < rows; ++i) {
    values[i][2] = i % 13 == 5 ? kMissing : static_cast<double>(i % 3);
    if (i % 11 == 7) values[i][1] = kMissing;
    if (i % 17 == 9) values[i][3] = values[i][4] = kMissing;
  }
  return row_table(
      {{"age"}, {"spend"}, {"plan", ColumnKind::kCategory}, {"tastes", ColumnKind::kBlock, Unit::kPlain, 2}},
      std::move(values));
}

Array<double> all_outputs(const Model& model, const Table& table) {
  Outputs outputs;
  for (const auto& [name, value] : model.info()) {
    if (const auto* number = value.as<double>()) outputs.push_back(*number);
  }
  for (const KScore& entry : model.k_scores) append(outputs, std::array{entry.loss, entry.score.value_or(0)});
  if (model.clusters) describe_clusters(model, outputs);
  for (size_t i = 0; i < table.rows(); ++i) {
    const std::optional<Array<double>> raw = raw_row_of(model.encoding.layout(), table, i);
    if (!raw) continue;
    const Array<double> point = point_of(model.encoding, table, i).value();
    if (const auto* clustering = dynamic_cast<const Clustering*>(model.body.get()))
      score_clustering(model, *clustering, raw->data(), point.data(), outputs);
    if (const auto* projection = dynamic_cast<const DimensionReduction*>(model.body.get()))
      score_projection(model, *projection, point.data(), outputs);
    if (const auto* anomalies = model.offers<Anomalies>()) {
      Scratch scratch;
      outputs.push_back(anomaly_score(model, *anomalies, raw->data(), point.data(), scratch));
      if (model.ranks) outputs.push_back(model.ranks->share_below(require_finite(outputs.back())));
      // Explaining scores the row once for each column.
      if (i < 4) {
        for (const AnomalyCause& cause : explain_anomaly(model, *anomalies, raw->data(), never_cancel)) {
          outputs.push_back(cause.contribution);
          readable_slots(model.encoding, cause.first_slot, cause.expected);
        }
      }
    }
  }
  return outputs;
}

}  // namespace pgu::test
