#include "plot/model_plot.h"

#include "base/error.h"
#include "plot/curve_plots.h"
#include "plot/loadings_plot.h"
#include "plot/profile_plot.h"
#include "plot/tree_plot.h"

namespace pgu::plot {
namespace {

std::string_view default_kind(const Model& model) {
  if (model.clusters) return "profile";
  const auto* components = model.offers<Components>();
  if (components != nullptr && components->are_principal()) return "scree";
  if (!model.k_scores.empty()) return "elbow";
  if (components != nullptr) return "loadings";
  throw Error(Fault::kBadParameter,
              formatted("model_plot has no plot for a model of method \"{}\"", abridged(model.method)),
              "Project the rows, and draw them with scatter_plot.");
}

}  // namespace

std::string model_plot(const Model& model, std::optional<std::string_view> kind, const PlotOptions& options,
                       const Poll& poll) {
  const std::string_view chosen = kind ? *kind : default_kind(model);
  if (equal_ignoring_case(chosen, "profile")) return profile_plot(model, options, poll);
  if (equal_ignoring_case(chosen, "tree")) return tree_plot(model, options, poll);
  if (equal_ignoring_case(chosen, "elbow")) return elbow_plot(model, options);
  if (equal_ignoring_case(chosen, "scree")) return scree_plot(model, options);
  if (equal_ignoring_case(chosen, "loadings")) return loadings_plot(model, options);
  throw Error(
      Fault::kBadParameter,
      formatted("expected the kind of plot to be profile, tree, elbow, scree or loadings, got \"{}\"",
                abridged(chosen)),
      "Leave the kind out to get the one that suits the model. Options come third, after a kind or NULL.");
}

}  // namespace pgu::plot
