#pragma once

#include <functional>

#include "base/random.h"
#include "fit/option.h"
#include "model/model.h"
#include "rows/dataset.h"

namespace pgu {

constexpr Option<bool> kStability = flag_option("stability");

// Fits as many clusters as the model has to these rows.
using Refit = std::function<std::unique_ptr<Clustering>(const PointSet& rows, Random& random)>;

// Adds the fact "stability", a list by cluster number. For each cluster it is a mean over refits on half-size
// bootstrap samples of `sample`: of the pairs of rows that either fit puts together, with one row in that
// cluster, the share that both do.
void add_stability(Context& context, const PointSet& sample, double rows_per_weight, const Refit& refit,
                   uint64_t seed, Model& model);

}  // namespace pgu
