#include "methods/kmeans/choose_k.h"

#include <cmath>

#include "fit/structure.h"
#include "methods/kmeans/elbow.h"
#include "methods/kmeans/lloyd.h"
#include "methods/kmeans/seeding.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

struct Merge {
  uint32_t kept;
  uint32_t removed;
};

// Ward's rule: the pair whose merging adds least to the error.
template <class T>
Merge cheapest_merge(const Lloyd<T>& lloyd) {
  const MatrixOf<T>& centers = lloyd.centers();
  Merge best{0, 1};
  double least = std::numeric_limits<double>::infinity();
  for (uint32_t a = 0; a < lloyd.k(); ++a) {
    lloyd.space().context().poll();
    for (uint32_t b = a + 1; b < lloyd.k(); ++b) {
      const double total = lloyd.weight(a) + lloyd.weight(b);
      const double factor = total > 0 ? lloyd.weight(a) * lloyd.weight(b) / total : 0;
      double cost = 0;
      for (size_t j = 0; j < centers.columns() && cost < least; ++j) {
        cost += factor * (centers[a][j] - centers[b][j]) * (centers[a][j] - centers[b][j]);
      }
      if (cost < least) {
        least = cost;
        best = {a, b};
      }
    }
  }
  return best;
}

template <class T>
void apply_merge(Lloyd<T>& lloyd, Merge merge) {
  const double total = lloyd.weight(merge.kept) + lloyd.weight(merge.removed);
  const auto share = static_cast<T>(total > 0 ? lloyd.weight(merge.removed) / total : 0);
  Array<T> merged(lloyd.centers()[merge.kept], lloyd.centers()[merge.kept + 1]);
  for (size_t j = 0; j < merged.size(); ++j)
    merged[j] += share * (lloyd.centers()[merge.removed][j] - merged[j]);
  lloyd.move_center(merge.kept, merged.data());
  std::vector<bool> doomed(lloyd.k());
  doomed[merge.removed] = true;
  lloyd.remove_centers(doomed);
}

template <class T>
std::optional<ErrorCurve> trace_in(Context& context, const PointSet& sample, const CurvePlan& plan,
                                   Random& random) {
  const SearchSpace<T> space(context, sample);
  const double weight = sum_of(sample.weights);
  const double rows =
      std::min(plan.evidence, sample.complete ? HUGE_VAL : static_cast<double>(sample.size()));
  // Each cluster needs rows to estimate it.
  const auto by_rows = static_cast<size_t>(std::min(rows / 2, 1e9));
  const size_t wanted = std::min({curve_top(plan.range), std::max(by_rows, plan.range.least), sample.size()});
  Lloyd<T> lloyd(space, sample.size(), seed_centers(space, sample.size(), wanted, random));
  lloyd.run(1e-3, 10);
  if (std::is_same_v<T, float> && !space.resolves(lloyd.error())) return std::nullopt;

  const size_t top = lloyd.k();
  const size_t least = std::min(plan.range.least, top);
  const size_t most = std::min(plan.range.most, top);
  ErrorCurve curve{.is_exact = sample.complete && plan.remainder == 0};
  if (plan.keep_centers) curve.centers.resize(most - least + 1);
  Array<double> errors(top + 1);
  for (size_t k = top;; --k) {
    context.set_phase("choosing the number of clusters",
                      1 - static_cast<double>(k) / static_cast<double>(top));
    errors[k] = space.widen_error(lloyd.error()) + plan.remainder;
    if (plan.keep_centers && k >= least && k <= most) curve.centers[k - least] = space.widen(lloyd.centers());
    if (k == 1) break;
    apply_merge(lloyd, cheapest_merge(lloyd));
    lloyd.run(0.03 / static_cast<double>(k + 8), k > 32 ? 2 : 8);
  }

  const Array<double> rounding = rounding_variances(sample);
  const Elbow elbow(errors, weight * sum_of(rounding), rows, plan.full_width);
  for (size_t k = least; k <= most; ++k) {
    curve.scores.push_back({k, errors[k], elbow.score(k)});
    // A few values that repeat exactly are clusters, however evenly they are spaced.
    curve.bends.push_back(errors[k] <= 1e-12 * errors[1] && k <= kFewClusters ? kLargestBend : elbow.bend(k));
    if (curve.scores.back().score < curve.scores[curve.best].score) curve.best = k - least;
  }
  curve.bend = curve.bends[curve.best];
  curve.errors.assign(errors.begin() + 1, errors.end());
  return curve;
}

}  // namespace

void prefer_few(ErrorCurve& curve) {
  curve.best = 0;
  for (size_t i = 0; i < curve.scores.size(); ++i) {
    if (curve.scores[i].k > kFewClusters) curve.scores[i].score.reset();
    if (curve.scores[i].score.value_or(HUGE_VAL) < curve.scores[curve.best].score.value_or(HUGE_VAL))
      curve.best = i;
  }
  curve.bend = curve.scores[curve.best].score ? curve.bends[curve.best] : 0;
}

void prefer_knee(ErrorCurve& curve, size_t most) {
  const Array<double> knees =
      knee_scores(std::span(curve.errors).first(std::min(curve.errors.size(), kKneeClusters)));
  curve.best = 0;
  for (size_t i = 0; i < curve.scores.size(); ++i) {
    KScore& entry = curve.scores[i];
    entry.score = entry.k <= std::min(most, knees.size()) && entry.k > 1 ? std::optional(knees[entry.k - 1])
                                                                         : std::nullopt;
    if (entry.score.value_or(HUGE_VAL) < curve.scores[curve.best].score.value_or(HUGE_VAL)) curve.best = i;
  }
}

size_t curve_top(KRange range) { return std::max(range.most, kKneeClusters) * 3 / 2; }

ErrorCurve trace_error_curve(Context& context, const PointSet& sample, const CurvePlan& plan,
                             Random& random) {
  std::optional<ErrorCurve> curve = trace_in<float>(context, sample, plan, random);
  if (!curve) curve = trace_in<double>(context, sample, plan, random);
  return std::move(*curve);
}

}  // namespace pgu
