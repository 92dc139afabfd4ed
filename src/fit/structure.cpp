#include "fit/structure.h"

namespace pgu {

Array<double> knee_scores(std::span<const double> losses) {
  const double fall = losses.front() - std::ranges::min(losses);
  Array<double> scores(losses.size());
  for (size_t i = 1; i < scores.size(); ++i)
    scores[i] = static_cast<double>(i) / static_cast<double>(scores.size() - 1) -
                (fall > 0 ? (losses.front() - losses[i]) / fall : 0);
  return scores;
}

void report_structure(Context& context, Structure structure, bool at_k_max, Model& model) {
  constexpr std::string_view kNames[] = {"none", "weak", "clear"};
  model.facts.emplace_back("structure", kNames[std::to_underlying(structure)]);
  if (at_k_max) {
    context.notice("structure", "the chosen number of clusters is \"k_max\", so there may be more",
                   "Raise the option \"k_max\".");
  } else if (structure != Structure::kClear) {
    context.notice(
        "structure",
        structure == Structure::kWeak
            ? "the rows fall into no clear clusters, so they were cut into a few useful ones"
            : "the rows show no more clusters than chance would",
        "model_info gives this as \"structure\". Pass a number of clusters to choose it yourself.");
  }
}

}  // namespace pgu
