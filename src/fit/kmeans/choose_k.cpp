#include "fit/kmeans/choose_k.h"

#include <cmath>
#include <map>
#include <numeric>

#include "fit/kmeans/lloyd.h"
#include "fit/kmeans/seeding.h"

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
  std::vector<T> merged(lloyd.centers()[merge.kept], lloyd.centers()[merge.kept + 1]);
  for (size_t j = 0; j < merged.size(); ++j)
    merged[j] += share * (lloyd.centers()[merge.removed][j] - merged[j]);
  lloyd.move_center(merge.kept, merged.data());
  std::vector<bool> doomed(lloyd.k());
  doomed[merge.removed] = true;
  lloyd.remove_centers(doomed);
}

// Scores errors as they come, from the highest k down.
class Criterion {
 public:
  Criterion(const PointSet& sample, const CurvePlan& plan, size_t top)
      : top_(top), least_slope_(2 / static_cast<double>(plan.full_width)) {
    const double weight = std::accumulate(sample.weights.begin(), sample.weights.end(), 0.0);
    const std::vector<double> rounding = rounding_variances(sample);
    floor_ = weight * std::accumulate(rounding.begin(), rounding.end(), 0.0);
    count_ = sample.complete ? effective_count(weight, static_cast<double>(sample.size()))
                             : static_cast<double>(sample.size());
  }

  // The error that rounding the values hides keeps a grid of values from looking like perfect clusters, and
  // the degrees of freedom keep few rows from doing so.
  double log_variance(size_t k, double error) const {
    return std::log(std::max((error + floor_) / std::max(count_ - static_cast<double>(k), 1.0), 1e-300));
  }
  void measure_trend(double top_error, size_t k, double error) {
    const double slope = (log_variance(k, error) - log_variance(top_, top_error)) /
                         std::log(static_cast<double>(top_) / static_cast<double>(k));
    slope_ = std::clamp(slope, least_slope_, 2.0);
  }
  double score(size_t k, double error) const {
    constexpr double kMargin = 1.05;  // A cluster must do better than the trend, not as well.
    return log_variance(k, error) +
           kMargin * std::max(slope_, least_slope_) * std::log(static_cast<double>(k));
  }

 private:
  size_t top_;
  double least_slope_;
  double slope_ = 0;
  double floor_;
  double count_;
};

template <class T>
std::optional<ErrorCurve> trace_in(Context& context, const PointSet& sample, const CurvePlan& plan,
                                   Random& random) {
  const SearchSpace<T> space(context, sample);
  const double weight = std::accumulate(sample.weights.begin(), sample.weights.end(), 0.0);
  // Each cluster needs rows to estimate it.
  const auto by_rows =
      static_cast<size_t>(std::min(effective_count(weight, static_cast<double>(sample.size())) / 2, 1e9));
  const size_t wanted =
      std::min({curve_top(plan.range), std::max({by_rows, plan.range.least, size_t{1}}), sample.size()});
  Lloyd<T> lloyd(space, sample.size(), seed_centers(space, sample.size(), wanted, random));
  lloyd.run(1e-3, 10);
  if (std::is_same_v<T, float> && !space.resolves(lloyd.error())) return std::nullopt;

  const size_t top = lloyd.k();
  const size_t least = std::min(plan.range.least, top);
  const size_t most = std::min(plan.range.most, top);
  // With too few rows to look past the range, the top of the curve may be the clusters themselves.
  const bool has_trend = top > most;
  Criterion criterion(sample, plan, top);
  const double top_error = space.widen_error(lloyd.error()) + plan.remainder;
  ErrorCurve curve;
  double best_score = std::numeric_limits<double>::infinity();
  for (size_t k = top;; --k) {
    context.set_phase("choosing the number of clusters",
                      1 - static_cast<double>(k) / static_cast<double>(top));
    const double error = space.widen_error(lloyd.error()) + plan.remainder;
    if (k == most && has_trend) criterion.measure_trend(top_error, k, error);
    if (k <= most) {
      const double score = criterion.score(k, error);
      curve.scores.push_back({k, error, score});
      if (score <= best_score && !plan.keep_centers) curve.centers.clear();
      if (score <= best_score || plan.keep_centers) curve.centers.push_back(space.widen(lloyd.centers()));
      if (score <= best_score) curve.best = k - least;
      best_score = std::min(best_score, score);
    }
    if (k == least) break;
    apply_merge(lloyd, cheapest_merge(lloyd));
    lloyd.run(0.03 / static_cast<double>(k + 8), k > 32 ? 2 : 8);
  }
  std::reverse(curve.scores.begin(), curve.scores.end());
  std::reverse(curve.centers.begin(), curve.centers.end());
  return curve;
}

}  // namespace

size_t curve_top(KRange range) { return std::max(range.most * 3 / 2, range.most + 10); }

ErrorCurve trace_error_curve(Context& context, const PointSet& sample, const CurvePlan& plan,
                             Random& random) {
  std::optional<ErrorCurve> curve = trace_in<float>(context, sample, plan, random);
  if (!curve) curve = trace_in<double>(context, sample, plan, random);
  return std::move(*curve);
}

}  // namespace pgu
