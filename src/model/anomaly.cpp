#include "model/anomaly.h"

#include <ranges>

#include "base/error.h"
#include "model/completion.h"

namespace pgu {
namespace {

// The point with its gaps taken from the normal center or the exemplars that its other values are nearest to.
// Empty without gaps.
std::vector<double> filled_from_center(const Model& model, const double* raw, const double* point) {
  const Encoding& encoding = model.encoding;
  const Layout& layout = encoding.layout();
  const auto is_gap = [&](size_t slot) {
    return std::isnan(raw[slot]) ||
           (encoding.predicts() && layout.is_category(slot) && raw[slot] == kNullCategory);
  };
  if (layout.metric() != Metric::kEuclidean ||
      std::ranges::none_of(std::views::iota(size_t{0}, layout.slots()), is_gap))
    return {};
  std::vector<double> filled(point, point + encoding.width());
  for (size_t f = 0; f < filled.size(); ++f) {
    if (is_gap(encoding.features()[f].slot)) filled[f] = kMissing;
  }
  return fill_from_nearest(model, filled) ? filled : std::vector<double>();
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

std::vector<AnomalyCause> explain_anomaly(const Model& model, const Anomalies& anomalies, const double* raw,
                                          const Poll& poll) {
  const Layout& layout = model.encoding.layout();
  Scratch scratch;
  std::vector<double> point(model.encoding.width());
  const auto score_of = [&](const double* row) {
    poll();
    model.encoding.raw_to_points(row, 1, point.data());
    return anomaly_score(model, anomalies, row, point.data(), scratch);
  };
  const double score = score_of(raw);
  std::vector<AnomalyCause> causes;
  for (size_t first = 0, width = 0; first < layout.slots(); first += width) {
    width = layout.shape() == Shape::kPoint ? 1 : layout.columns()[layout.column_of(first)].width;
    std::vector<double> trial(raw, raw + layout.slots());
    const std::span column(&trial[first], width);
    const bool is_gap = std::ranges::all_of(column, [&](double value) {
      return std::isnan(value) ||
             (model.encoding.predicts() && layout.is_category(first) && value == kNullCategory);
    });
    std::ranges::fill(column, kMissing);
    AnomalyCause cause{first, {std::from_range, column}, 0};
    double least = HUGE_VAL;
    for (const std::vector<double>& completed : completions(model, trial, poll)) {
      std::copy_n(&completed[first], width, column.begin());
      const double mended = score_of(trial.data());
      if (mended >= least) continue;
      least = mended;
      cause = {first, {std::from_range, column}, is_gap ? 0 : score - mended};
    }
    causes.push_back(std::move(cause));
  }
  std::ranges::stable_sort(causes, std::greater(), &AnomalyCause::contribution);
  return causes;
}

}  // namespace pgu
