#include "base/product_limits.h"

#include "base/error.h"

namespace pgu {

void require_feature_count(double features) {
  if (features <= kMaxFeatures) return;
  throw Error(Fault::kLimit, formatted("expected at most {} features, got {}", kMaxFeatures, features),
              "Use fewer features.");
}

void require_covariance_width(size_t features, const char* hint) {
  if (features <= kMaxCovarianceFeatures) return;
  throw Error(
      Fault::kLimit,
      formatted("expected at most {} features for a covariance, got {}", kMaxCovarianceFeatures, features),
      hint);
}

void require_storable(double bytes) {
  if (bytes <= kMaxModelBytes) return;
  throw Error(Fault::kLimit,
              formatted("a model may take at most {} MB, this one needs {} MB", kMaxModelBytes / kMiB,
                        std::ceil(bytes / kMiB)),
              "Ask for fewer clusters or components, or use fewer features.");
}

}  // namespace pgu
