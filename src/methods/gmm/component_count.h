#pragma once

#include "fit/structure.h"
#include "model/mixture.h"
#include "rows/dataset.h"

namespace pgu {

struct ComponentCount {
  size_t k;
  bool is_settled;  // Further components gained next to nothing.
};

// Real rows are not Gaussian, so their BIC keeps falling. It decides only where the gains stop abruptly;
// otherwise the knee of the first few does. `tried` is by rising k, `lowest` the k of the lowest BIC, and
// `most` the largest allowed.
ComponentCount choose_components(const std::vector<KScore>& tried, size_t lowest, size_t most);

// One Gaussian has no clusters. Several are clear if their number is settled and few rows lie between them.
Structure judge_mixture(const Mixture& mixture, const PointSet& sample, bool is_settled);

}  // namespace pgu
