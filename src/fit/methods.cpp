#include "fit/methods.h"

#include <stdexcept>

#include "base/error.h"
#include "base/product_limits.h"
#include "fit/density/dbscan.h"
#include "fit/density/hdbscan.h"
#include "fit/factor/factor.h"
#include "fit/gmm/gmm.h"
#include "fit/ica.h"
#include "fit/kmeans/kmeans.h"
#include "fit/manifold/isomap.h"
#include "fit/manifold/lle.h"
#include "fit/pca.h"
#include "fit/spectral/spectral.h"

namespace pgu {
namespace {

// clang-format off
constexpr Method kMethods[] = {
    {"kmeans", "kmeans_agg", "number of clusters", kMaxClusters,
     {"metric", "init", "restarts", "max_iter", "tol", "k_min", "k_max"}, fit_kmeans, nullptr,
     "it ran out of steps", "The model is usable, but may not be the best. Raise the option \"max_iter\"."},
    {"gmm", "gmm_fit", "number of components", kMaxClusters,
     {"covariance", "init", "restarts", "max_iter", "tol", "k_min", "k_max"}, fit_gmm, nullptr,
     "it ran out of steps", "The model is usable, but may not be the best. Raise the option \"max_iter\"."},
    {"pca", "pca_fit", "number of components", kMaxClusters, {"variance", "whiten"}, nullptr, fit_pca},
    {"factor", "factor_fit", "number of factors", kMaxClusters, {"rotation"}, nullptr, fit_factor},
    {"ica", "ica_fit", "number of sources", kMaxClusters, {}, fit_ica, nullptr,
     "the sources kept turning", "Sources that are nearly Gaussian cannot be told apart. Ask for fewer, or use pca_fit."},
    {"spectral", "spectral_fit", "number of clusters", kMaxClusters,
     {"neighbors", "metric", "landmarks"}, fit_spectral},
    {"hdbscan", "hdbscan_fit", "least cluster size", INT32_MAX,
     {"min_samples", "metric", "landmarks"}, fit_hdbscan},
    {"dbscan", "dbscan_fit", "radius", 0, {"min_samples", "metric", "landmarks"}, fit_dbscan, nullptr,
     "the landmarks ran out, so clusters may be missing or split", "Raise the radius, or the option \"landmarks\"."},
    {"isomap", "isomap_fit", "number of dimensions", kMaxClusters,
     {"neighbors", "metric", "landmarks"}, fit_isomap},
    {"lle", "lle_fit", "number of dimensions", kMaxClusters, {"neighbors", "metric", "landmarks"}, fit_lle},
    {"sketch", "feature_sketch", "", 0, {"rows"}},
    {"silhouette", "silhouette_agg", "", 0, {"metric"}},
};
// clang-format on

}  // namespace

void require_fittable_width(const FitOptions& options, size_t features) {
  const Method& method = *options.method;
  if (method.fit_summary != nullptr || method.fit_rows == fit_ica) require_covariance_width(features);
  if (method.takes("covariance") && !is_diagonal(options.covariance))
    require_covariance_width(features, R"(Use the option {"covariance": "diag"}, or fewer features.)");
}

const Method& method_named(std::string_view name) {
  for (const Method& method : kMethods) {
    if (method.name == name) return method;
  }
  throw std::invalid_argument("unknown method");
}

}  // namespace pgu
