#include "fit/linear_components.h"

#include <numeric>

#include "fit/linalg/dense.h"
#include "kernels/product.h"

namespace pgu {

LinearMap::Parameters arrange_components(std::vector<double> mean, const Matrix& loadings,
                                         const Matrix& unmixing, double total_variance) {
  const size_t width = mean.size();
  std::vector<double> variances(loadings.rows());
  for (size_t c = 0; c < loadings.rows(); ++c) variances[c] = kernels::dot(loadings[c], loadings[c], width);
  std::vector<size_t> order(loadings.rows());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return variances[a] > variances[b]; });

  LinearMap::Parameters map{std::move(mean),
                            Matrix(order.size(), width),
                            Matrix(order.size(), width),
                            std::vector<double>(order.size(), 1),
                            {},
                            total_variance};
  for (size_t c = 0; c < order.size(); ++c) {
    map.loadings.set_row(c, loadings[order[c]]);
    kernels::add_scaled(map.unmixing[c], unmixing[order[c]], fix_sign(map.loadings[c], width), width);
    map.variances.push_back(variances[order[c]]);
  }
  return map;
}

}  // namespace pgu
