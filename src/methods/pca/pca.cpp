#include <cfloat>

#include "fit/linear_components.h"
#include "methods/all.h"

namespace pgu {
namespace {

constexpr Option<bool> kWhiten = flag_option("whiten");
constexpr Option<double> kVariance = share_option("variance", DBL_TRUE_MIN, "0.95", 0.99);
constexpr const OptionSpec* kOptions[] = {&kWhiten, &kVariance};

Model fit_pca(StreamedRows rows, AppliedOptions& options) {
  LinearMap::Parameters map = principal_components(rows, options->n, options->n ? 1 : options.use(kVariance));
  if (options.use(kWhiten))
    std::ranges::transform(map.variances, map.scales.begin(),
                           [](double variance) { return 1 / std::sqrt(variance); });
  const double share = variance_kept(map);
  Model model(std::move(rows.encoding), std::make_unique<LinearMap>(std::move(map)));
  model.facts = {{"variance_kept", share}, {"iterations", 1}, {"converged", true}};
  return model;
}

}  // namespace

const Method pca_fit{.name = "pca",
                     .function = "pca_fit",
                     .n = SecondArgument::count("number of components"),
                     .options = kOptions,
                     .work = fit_pca,
                     .check = check_covariance_width,
                     .linear = true,
                     .takes_few_rows = true,
                     .takes_rounded_products = true};

}  // namespace pgu
