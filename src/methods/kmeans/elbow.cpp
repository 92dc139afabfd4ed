#include "methods/kmeans/elbow.h"

#include <algorithm>
#include <cmath>

#include "methods/kmeans/tuning.h"

namespace pgu {

Elbow::Elbow(const Array<double>& errors, double hidden_error, double rows, size_t width)
    : log_variances_(errors.size()),
      rows_(rows),
      trend_(std::max(kSteepestTrend / static_cast<double>(width), kFlattestTrend)) {
  for (size_t k = 1; k <= top(); ++k) {
    log_variances_[k] =
        std::log(std::max((errors[k] + hidden_error) / std::max(rows - static_cast<double>(k), 1.0), 1e-300));
  }
  if (top() > 1) trend_ = std::clamp(slope(top() * 2 / 3, top()), trend_, kSteepestTrend);
}

// How fast the error falls, with both axes logarithmic.
double Elbow::slope(size_t from, size_t to) const {
  return (log_variances_[from] - log_variances_[to]) /
         std::log(static_cast<double>(to) / static_cast<double>(from));
}

// The last step must be steep, and so must the last few: one alone may be luck. The next few must be flat
// already, since every curve flattens toward its top, where the clusters have not settled.
double Elbow::bend(size_t k) const {
  if (k == 1) return 0;
  const double before = std::min(slope(k - 1, k), slope(std::min(k - 1, (4 * k + 2) / 5), k));
  const auto slope_to = [&](size_t end) { return slope(k, std::min(end, top())); };
  const double after = k == top() ? trend_ : std::max({slope_to(2 * k), slope_to(k + 1 + k / 8), trend_ / 4});
  return before > after ? std::min(std::log(before / after), kLargestBend) : 0;
}

double Elbow::score(size_t k) const {
  const auto clusters = static_cast<double>(k);
  const double penalty =
      kPerLogCluster * std::log(clusters) + kPerClusterOfFewRows * clusters * std::log(rows_) / rows_;
  return log_variances_[k] + trend_ * (penalty - kPerBend * bend(k));
}

}  // namespace pgu
