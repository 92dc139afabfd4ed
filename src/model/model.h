#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/value.h"
#include "features/encoding.h"
#include "model/capabilities.h"
#include "model/cluster_table.h"
#include "model/score_ranks.h"

namespace pgu {

// One point of the elbow curve.
struct KScore {
  size_t k;
  double loss;
  std::optional<double> score;  // absent if k was given
};

struct Model {
  Model(Encoding encoding, std::unique_ptr<Body> body)
      : encoding(std::move(encoding)), body(std::move(body)) {}

  // Checks everything: the bytes are user input.
  static Model decode(std::string_view bytes, const Poll& poll);
  std::string encode() const;
  // Roughly, as stored.
  size_t bytes() const;

  // For model_info.
  Value::Object info() const;
  // k by features, in their own units, by cluster number. Only for a clustering.
  Matrix feature_centers() const;

  const std::vector<bool>& normal_clusters() const;
  // Null unless the body is or offers a `Kind`.
  template <class Kind>
  const Kind* offers() const {
    return dynamic_cast<const Kind*>(body.get());
  }

  Encoding encoding;
  std::unique_ptr<Body> body;
  std::string method;
  Value::Object facts;                     // such as rows, iterations, converged, sse
  Value::Object options;                   // as applied, less those that the layout holds
  std::vector<std::string> given_options;  // those of them that the user chose
  std::optional<ClusterTable> clusters;    // present if and only if the body is a Clustering
  std::optional<ScoreRanks> ranks;
  std::vector<KScore> k_scores;
};

// The body as a `Kind`, or an error that says what `function` expected.
[[noreturn]] void throw_wrong_kind(const Model& model, std::string_view function, std::string_view expected);

template <class Kind>
const Kind& require_kind(const Model& model, std::string_view function, std::string_view expected) {
  const auto* body = model.offers<Kind>();
  if (body == nullptr) throw_wrong_kind(model, function, expected);
  return *body;
}

}  // namespace pgu
