#include "model/model.h"

#include "base/envelope.h"
#include "base/error.h"

namespace pgu {
namespace {

std::unique_ptr<Body> read_body(const EnvelopeReader& envelope, const Encoding& encoding, const Poll& poll) {
  for (const BodyKind* kind = BodyKind::first; kind != nullptr; kind = kind->next) {
    if (envelope.has(kind->tag))
      return envelope.section(kind->tag, [&](ByteReader& in) { return kind->read(in, encoding, poll); });
  }
  throw Error(Fault::kUnsupported, "expected a kind of model that this release knows, got another",
              "It may come from a later release of pg_unsupervised. Upgrade this server, or fit again.");
}

void write_k_scores(const std::vector<KScore>& scores, ByteWriter& out) {
  out.put_count(scores.size());
  for (const KScore& entry : scores) {
    out.put_count(entry.k);
    out.put(require_finite(entry.loss));
    out.put(entry.score.has_value());
    if (entry.score) out.put(require_finite(*entry.score));
  }
}

std::vector<KScore> read_k_scores(ByteReader& in) {
  std::vector<KScore> scores;
  for (size_t left = in.get_count(1, kMaxClusters + 1); left > 0; --left) {
    scores.push_back({in.get_count(0, kMaxClusters), in.get_number(), std::nullopt});
    if (in.get_flag()) scores.back().score = in.get_number();
  }
  return scores;
}

}  // namespace

size_t Model::bytes() const { return encoding.bytes() + body->bytes() + (clusters ? clusters->bytes() : 0); }

std::string Model::encode() const {
  for (const auto& [name, fact] : facts) {
    if (const auto* number = fact.as<double>()) require_finite(*number);
  }
  EnvelopeWriter envelope(StoredKind::kModel, bytes() + 32 * encoding.width() + 2 * kKiB);
  envelope.section("INFO", [&](ByteWriter& out) {
    out.put_text(method);
    out.put_value(facts);
    out.put_value(options);
    out.put_texts(given_options);
  });
  envelope.section("ENCO", [&](ByteWriter& out) { encoding.write(out); });
  envelope.section(body->tag(), [&](ByteWriter& out) { body->write(out); });
  if (clusters) envelope.section("CLUS", [&](ByteWriter& out) { clusters->write(out); });
  if (ranks) envelope.section("RANK", [&](ByteWriter& out) { ranks->write(out); });
  if (!k_scores.empty()) envelope.section("KSCO", [&](ByteWriter& out) { write_k_scores(k_scores, out); });
  return envelope.finish();
}

Model Model::decode(std::string_view bytes, const Poll& poll) {
  const EnvelopeReader envelope(bytes, StoredKind::kModel);
  poll();
  Encoding encoding = envelope.section("ENCO", Encoding::read);
  std::unique_ptr<Body> body = read_body(envelope, encoding, poll);
  Model model(std::move(encoding), std::move(body));
  model.method = envelope.section("INFO", [&](ByteReader& in) {
    std::string method = in.get_text();
    model.facts = in.get_object();
    model.options = in.get_object();
    constexpr size_t kMostOptions = 64;
    if (in.format() >= 2) model.given_options = in.get_texts(kMostOptions);
    for (const auto& [key, value] : model.options) {
      // Format 1 does not tell. Only these two have defaults that depend on the rows.
      if (in.format() == 1 && key != "tol" && key != "restarts") model.given_options.push_back(key);
    }
    return method;
  });
  poll();
  if (const auto* clustering = dynamic_cast<const Clustering*>(model.body.get())) {
    model.clusters = envelope.section("CLUS", [&](ByteReader& in) {
      return ClusterTable::read(in, clustering->k(), model.encoding.features().size());
    });
  }
  if (envelope.has("RANK")) model.ranks = envelope.section("RANK", ScoreRanks::read);
  if (envelope.has("KSCO")) model.k_scores = envelope.section("KSCO", read_k_scores);
  return model;
}

const std::vector<bool>& Model::normal_clusters() const {
  static const std::vector<bool> none;
  return clusters ? clusters->normal() : none;
}

Value::Object Model::info() const {
  const std::vector<std::string> names = encoding.feature_names();
  Value::Object applied = encoding.layout().applied_options();
  applied.insert(applied.end(), options.begin(), options.end());
  Value::Object info = facts;
  info.emplace_back("method", method);
  info.emplace_back("k", body->k());
  info.emplace_back("dimensions", names.size());
  info.emplace_back("features", Value::List(names.begin(), names.end()));
  info.emplace_back("options", std::move(applied));
  return info;
}

Matrix Model::feature_centers() const {
  const Matrix& points = require_kind<Clustering>(*this, "cluster_centers", "a clustering model").centers();
  Matrix centers(points.rows(), encoding.features().size());
  for (size_t i = 0; i < points.rows(); ++i)
    encoding.point_to_features(points[clusters->labels()[i]], centers[i]);
  return centers;
}

void throw_wrong_kind(const Model& model, std::string_view function, std::string_view expected) {
  throw Error(
      Fault::kBadParameter,
      formatted("{} expects {}, got a model of method \"{}\"", function, expected, abridged(model.method)),
      "model_info(model) shows what a model is.");
}

}  // namespace pgu
