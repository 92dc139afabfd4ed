#pragma once

#include <algorithm>
#include <memory>

#include "features/categories.h"
#include "features/layout.h"

namespace pgu {

// What is known of a group's rows apart from their values.
struct InputSummary {
  std::shared_ptr<const Layout> layout;
  Categories categories;
  double rows = 0;
  double skipped = 0;
  double magnitude = 0;       // of the largest value
  bool estimated = false;     // some rows are known only through a sample
  double sampled_weight = 0;  // the most that one row of such a sample stands for
};

// Weights are frequencies, but fractions must not make many rows count as less than one.
inline double effective_count(double weight, double rows) { return std::max(weight, rows); }

// Turns a mean square into a sample variance: n / (n - 1).
inline double sample_correction(double count) { return count > 1 ? count / (count - 1) : 1; }

}  // namespace pgu
