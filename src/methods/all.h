#pragma once

#include "fit/method.h"

// A line for each method: its aggregate, which is also the name of its descriptor, and the scorers that bear
// its name.
// clang-format off
#define PGU_METHODS(FIT, SCORER) \
  FIT(kmeans_agg) \
  FIT(gmm_fit) \
  FIT(pca_fit) SCORER(pca, project) SCORER(pca, reconstruct) \
  FIT(factor_fit) SCORER(factor, project) SCORER(factor, reconstruct) SCORER(factor, components) \
  FIT(ica_fit) SCORER(ica, project) SCORER(ica, reconstruct) SCORER(ica, components) \
  FIT(spectral_fit) \
  FIT(topic_fit) \
  FIT(hdbscan_fit) \
  FIT(dbscan_fit) \
  FIT(umap_fit) SCORER(umap, project) \
  FIT(isomap_fit) SCORER(isomap, project) \
  FIT(lle_fit) SCORER(lle, project) \
  FIT(anomaly_fit) \
  FIT(feature_sketch)
// clang-format on

#define PGU_IGNORE(...)
#define PGU_DECLARE(function) extern const Method function;
#define PGU_ADDRESS(function) &(function),

namespace pgu {

PGU_METHODS(PGU_DECLARE, PGU_IGNORE)

inline constexpr const Method* kMethods[] = {PGU_METHODS(PGU_ADDRESS, PGU_IGNORE)};

// `name` must be in the list.
inline const Method& method_named(std::string_view name) {
  return **std::ranges::find(kMethods, name, &Method::name);
}

}  // namespace pgu
