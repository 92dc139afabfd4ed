// model_info, and the functions that read a model as a table.

#include <ranges>
#include "base/envelope.h"
#include "base/error.h"
#include "fit/option.h"
#include "model/changes.h"
#include "model/cluster_tree.h"
#include "model/readable.h"
#include "pg/functions/model_cache.h"
#include "pg/input/json.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"
#include "sketch/sketch.h"

namespace pgu::pg {
namespace {

const Model& model_of(FunctionCallInfo fcinfo) { return call_site<ModelArgument>(fcinfo).get(fcinfo).model; }

const Model& clustering_of(FunctionCallInfo fcinfo, const char* function) {
  const Model& model = model_of(fcinfo);
  require_kind<Clustering>(model, function, "a clustering model");
  return model;
}

Datum profile(FunctionCallInfo fcinfo, const char* function, bool with_texts) {
  const Model& model = clustering_of(fcinfo, function);
  const std::vector<std::string> names = model.encoding.feature_names();
  std::vector<ClusterTable::ProfileRow> cluster;
  std::vector<double> means(names.size());
  std::vector<double> overall(names.size());
  RowWriter rows(fcinfo);
  model.clusters->for_each_profile_row([&](const ClusterTable::ProfileRow& next) {
    // A time of day takes two features to tell.
    cluster.push_back(next);
    means[next.feature] = require_finite(next.mean);
    overall[next.feature] = require_finite(next.overall_mean);
    if (cluster.size() < names.size()) return;
    for (const ClusterTable::ProfileRow& row : std::exchange(cluster, {})) {
      const auto text = [&](const std::vector<double>& values) {
        return with_texts ? text_datum(readable_value(model.encoding, row.feature, values)) : 0;
      };
      rows.add({Int32GetDatum(row.cluster), text_datum(names[row.feature]), float_datum(row.mean),
                float_datum(row.deviation), float_datum(row.overall_mean), float_datum(row.z), text(means),
                text(overall)});
    }
  });
  return 0;
}

}  // namespace

PGU_ENTRY(model_info) {
  const Datum datum = PG_GETARG_DATUM(0);
  const varlena* header =
      call_postgres([&] { return pg_detoast_datum_slice(as_varlena(datum), 0, kEnvelopeHeaderBytes); });
  if (peek_kind(content_bytes(PointerGetDatum(header))) != StoredKind::kSketch)
    return jsonb_datum(model_of(fcinfo).info());
  Query query(nullptr);
  return jsonb_datum(Sketch::read(query.enter(), content_bytes(datum))->info());
}

PGU_ENTRY(cluster_centers) {
  const Model& model = clustering_of(fcinfo, "cluster_centers");
  const ClusterTable& table = *model.clusters;
  const Matrix centers = model.feature_centers();
  RowWriter rows(fcinfo);
  for (size_t i = 0; i < table.k(); ++i) {
    const uint32_t label = table.labels()[i];
    rows.add({Int32GetDatum(table.number(label)), Int64GetDatum(static_cast<int64>(table.size(label))),
              float_datum(table.share(label)), float_array_datum({centers[i], centers.columns()})});
  }
  return 0;
}

PGU_ENTRY(cluster_profile) { return profile(fcinfo, "cluster_profile", false); }
PGU_ENTRY(cluster_profile_readable) { return profile(fcinfo, "cluster_profile_readable", true); }

PGU_ENTRY(cluster_tree) {
  const Model& model = clustering_of(fcinfo, "cluster_tree");
  const auto* nested = model.offers<Levels>();
  const ClusterTree tree = nested != nullptr ? nested->tree() : ClusterTree(*model.clusters);
  RowWriter rows(fcinfo);
  for (size_t at = 0; at < tree.levels().size(); ++at) {
    const ClusterTree::Level& level = tree.levels()[at];
    for (const uint32_t label : ClusterTable::by_number(level.numbers)) {
      std::optional<Datum> parent;
      if (at > 0) parent = Int32GetDatum(tree.levels()[at - 1].numbers[level.parents[label]]);
      rows.add({Int32GetDatum(at + 1), Int32GetDatum(level.numbers[label]), parent,
                Int64GetDatum(static_cast<int64>(level.sizes[label])),
                BoolGetDatum(at == tree.default_level())});
    }
  }
  return 0;
}

PGU_ENTRY(cluster_stability) {
  const Model& model = clustering_of(fcinfo, "cluster_stability");
  const Value* fact = find_member(model.facts, "stability");
  if (fact == nullptr) {
    throw Error(
        Fault::kBadParameter,
        "cluster_stability expects a model that was fitted with the option \"stability\", got one without",
        "Fit kmeans_agg or gmm_fit with '{\"stability\": true}'.");
  }
  RowWriter rows(fcinfo);
  for (const auto [label, value] : std::views::zip(model.clusters->labels(), items_of(*fact))) {
    require_intact(value.as<double>() != nullptr, "a stability is no number");
    rows.add({Int32GetDatum(model.clusters->number(label)), float_datum(*value.as<double>())});
  }
  return 0;
}

PGU_ENTRY(cluster_changes) {
  const auto clustering_in = [&](int argument) {
    Model model = Model::decode(content_bytes(PG_GETARG_DATUM(argument)), check_interrupts);
    require_kind<Clustering>(model, "cluster_changes", "two clustering models");
    return model;
  };
  const std::vector<ClusterChange> changes =
      cluster_changes(clustering_in(0), clustering_in(1), check_interrupts);
  const auto number = [](const ClusterChange::Cluster& cluster) { return Int32GetDatum(cluster.number); };
  const auto share = [](const ClusterChange::Cluster& cluster) { return float_datum(cluster.share); };
  RowWriter rows(fcinfo);
  for (const ClusterChange& change : changes) {
    const auto if_continued = [&](Datum datum) {
      return change.current && change.previous ? std::optional(datum) : std::nullopt;
    };
    rows.add({change.current.transform(number), change.previous.transform(number),
              text_datum(change.status()), change.current.transform(share), change.previous.transform(share),
              if_continued(text_datum(change.feature)), if_continued(float_datum(change.shift))});
  }
  return 0;
}

PGU_ENTRY(component_loadings) {
  const Model& model = model_of(fcinfo);
  const Matrix& loadings =
      require_kind<Components>(model, "component_loadings", "a model from pca_fit, factor_fit or ica_fit")
          .parameters()
          .loadings;
  const std::vector<std::string> names = model.encoding.feature_names();
  RowWriter rows(fcinfo);
  for (size_t c = 0; c < loadings.rows(); ++c) {
    for (size_t f = 0; f < names.size(); ++f)
      rows.add({Int32GetDatum(c + 1), text_datum(names[f]), float_datum(loadings[c][f])});
  }
  return 0;
}

PGU_ENTRY(cluster_k_scores) {
  const Model& model = model_of(fcinfo);
  if (model.k_scores.empty()) require_kind<Clustering>(model, "cluster_k_scores", "a clustering model");
  RowWriter rows(fcinfo);
  for (const KScore& entry : model.k_scores) {
    rows.add({Int32GetDatum(entry.k), float_datum(entry.loss),
              entry.score ? std::optional(float_datum(*entry.score)) : std::nullopt,
              BoolGetDatum(entry.k == model.body->k())});
  }
  return 0;
}

PGU_ENTRY(gmm_components) {
  const Model& model = model_of(fcinfo);
  const auto& mixture = require_kind<Probabilities>(model, "gmm_components", "a mixture from gmm_fit");
  const Matrix means = model.feature_centers();
  RowWriter rows(fcinfo);
  for (size_t i = 0; i < model.body->k(); ++i) {
    const uint32_t label = model.clusters->labels()[i];
    const Matrix covariance = mixture.feature_covariance(model.encoding, label, check_interrupts);
    rows.add({Int32GetDatum(i + 1), float_datum(mixture.weight(label)),
              float_array_datum({means[i], means.columns()}),
              square_array_datum(covariance.data(), covariance.rows())});
  }
  return 0;
}

}  // namespace pgu::pg
