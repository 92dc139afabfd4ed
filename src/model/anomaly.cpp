#include "model/anomaly.h"

#include <ranges>

#include "base/error.h"

namespace pgu {
namespace {

// The point with its gaps taken from the normal center that its other values are nearest to. Empty without
// gaps.
std::vector<double> filled_from_center(const Model& model, const double* raw, const double* point) {
  const Encoding& encoding = model.encoding;
  const Layout& layout = encoding.layout();
  const auto is_gap = [&](size_t slot) {
    return std::isnan(raw[slot]) ||
           (encoding.predicts() && layout.is_category(slot) && raw[slot] == kNullCategory);
  };
  if (!model.clusters || layout.metric() != Metric::kEuclidean ||
      std::ranges::none_of(std::views::iota(size_t{0}, layout.slots()), is_gap))
    return {};
  const Matrix& centers = model.offers<Clustering>()->centers();
  std::vector<double> best;
  std::vector<double> filled(encoding.width());
  double least = HUGE_VAL;
  for (size_t label = 0; label < centers.rows(); ++label) {
    double squared = 0;
    for (size_t f = 0; f < filled.size(); ++f) {
      filled[f] = is_gap(encoding.features()[f].slot) ? centers[label][f] : point[f];
      squared += std::pow(filled[f] - centers[label][f], 2);
    }
    if (!model.normal_clusters()[label] || squared >= least) continue;
    least = squared;
    best = filled;
  }
  return best;
}

// Enough to put any row past those of the training.
double cost_of_novelty(const Model& model) {
  constexpr double kFarDeviations = 10;
  if (!model.ranks) return kFarDeviations + std::sqrt(static_cast<double>(model.encoding.width()));
  return model.ranks->range() + 1;
}

}  // namespace

double anomaly_score(const Model& model, const Anomalies& anomalies, const double* raw, const double* point,
                     Scratch& scratch) {
  const auto score_of = [&](const double* values) {
    double score = 0;
    anomalies.anomaly_scores(model.encoding, values, 1, model.normal_clusters(), &score, scratch);
    return require_finite(score);
  };
  double score = score_of(point);
  // An expected value may lie between two clusters, where no row does.
  if (const std::vector<double> filled = filled_from_center(model, raw, point); !filled.empty())
    score = std::min(score, score_of(filled.data()));
  const size_t novelties = model.encoding.novelties(raw);
  return novelties == 0 ? score : score + static_cast<double>(novelties) * cost_of_novelty(model);
}

}  // namespace pgu
