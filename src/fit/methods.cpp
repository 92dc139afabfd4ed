#include "fit/methods.h"

#include <stdexcept>

#include "base/product_limits.h"
#include "fit/gmm/gmm.h"
#include "fit/kmeans/kmeans.h"
#include "fit/pca.h"

namespace pgu {
namespace {

// clang-format off
constexpr Method kMethods[] = {
    {"kmeans", "kmeans_agg", "number of clusters", kMaxClusters,
     {"metric", "init", "restarts", "max_iter", "tol", "k_min", "k_max"}, fit_kmeans},
    {"gmm", "gmm_fit", "number of components", kMaxClusters,
     {"covariance", "init", "restarts", "max_iter", "tol", "k_min", "k_max"}, fit_gmm},
    {"pca", "pca_fit", "number of components", kMaxClusters, {"variance", "whiten"}, nullptr, fit_pca},
    {"sketch", "feature_sketch", "", 0, {"rows"}},
    {"silhouette", "silhouette_agg", "", 0, {"metric"}},
};
// clang-format on

}  // namespace

const Method& method_named(std::string_view name) {
  for (const Method& method : kMethods) {
    if (method.name == name) return method;
  }
  throw std::invalid_argument("unknown method");
}

}  // namespace pgu
