#include "methods/gmm/component_count.h"

#include <ranges>

#include "methods/gmm/tuning.h"

namespace pgu {

ComponentCount choose_components(const std::vector<KScore>& tried, size_t lowest, size_t most) {
  // A quick fit may be worse than one with fewer components, which the best fit never is.
  const auto loss_up_to = [&](size_t k) {
    double loss = tried.front().loss;
    for (const KScore& entry : tried) loss = entry.k <= k ? std::min(loss, entry.loss) : loss;
    return loss;
  };
  const size_t least = tried.front().k;
  if (lowest == least) return {lowest, true};
  const double whole_gain = tried.front().loss - loss_up_to(lowest);
  for (size_t k = lowest; k > least && loss_up_to(k) - loss_up_to(lowest) <= kUnclaimedGain * whole_gain;
       --k) {
    const size_t ahead = std::min(kPatience, most - k);
    const double next_gain =
        (loss_up_to(k) - loss_up_to(k + ahead)) / static_cast<double>(std::max<size_t>(ahead, 1));
    const bool stops = loss_up_to(k - 1) - loss_up_to(k) > kAbruptFall * next_gain;
    if (ahead == 0 ? k <= kFewClusters : stops && (k <= kFewClusters || ahead == kPatience)) return {k, true};
  }
  Array<double> losses;
  for (size_t k = least; k < least + kFewClusters; ++k) losses.push_back(loss_up_to(k));
  const Array<double> scores = knee_scores(losses);
  return {
      std::min(lowest, least + static_cast<size_t>(std::ranges::min_element(scores | std::views::drop(1)) -
                                                   scores.begin())),
      false};
}

Structure judge_mixture(const Mixture& mixture, const PointSet& sample, bool is_settled) {
  if (mixture.k() == 1) return Structure::kNone;
  Scratch scratch;
  double sure = 0;
  const std::span weights = std::span(sample.weights).first(std::min(sample.size(), kEnoughRows));
  for (size_t i = 0; i < weights.size(); ++i)
    sure += weights[i] * std::ranges::max(std::span(
                             mixture.shares(sample.points[i], 1, scratch).values.data_handle(), mixture.k()));
  return is_settled && sure >= kClearCertainty * sum_of(weights) ? Structure::kClear : Structure::kWeak;
}

}  // namespace pgu
