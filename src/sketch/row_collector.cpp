#include "sketch/row_collector.h"

#include <cmath>

#include "sketch/sketch.h"

namespace pgu {

Dataset RowCollector::dataset() {
  store_.sort();
  return {context(), input_, store_};
}

void RowCollector::absorb(Sketch& sketch) {
  require_intact(sketch.sample() != nullptr, "it has no sample");
  input_.estimated |= sketch.sample()->thinned();
  // This fit's metric may refuse rows that the sketch took.
  double refused = 0;
  size_t kept = 0;
  double heaviest_drawn = 0;
  sketch.sample()->for_each_batch([&](RowBatch& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (layout().metric() != Metric::kEuclidean && !layout().prepare(rows.values[i])) {
        refused += rows.counts[i];
        continue;
      }
      store_.add(rows.values[i], {rows.weights[i], rows.counts[i]});
      ++kept;
      // A row that was sure to stay has only its own weight, however large.
      if (rows.counts[i] >= 1.5) heaviest_drawn = std::max(heaviest_drawn, rows.weights[i]);
    }
  });
  if (sketch.sample()->thinned()) {
    const double mean = sketch.weight() / static_cast<double>(sketch.sample()->rows());
    input_.sampled_weight = std::max(input_.sampled_weight, heaviest_drawn > 0 ? heaviest_drawn : mean);
  }
  const double rows = sketch.input().rows;
  refused = kept == 0 ? rows : std::min(std::round(refused), rows - 1);
  input_.rows -= refused;
  input_.skipped += refused;
}

}  // namespace pgu
