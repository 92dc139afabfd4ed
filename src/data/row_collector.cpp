#include "data/row_collector.h"

#include <cmath>

#include "data/sketch.h"

namespace pgu {

Dataset RowCollector::dataset() {
  store_.sort();
  return {context(), census_, store_};
}

void RowCollector::absorb(Sketch& sketch) {
  require_intact(sketch.sample() != nullptr, "it has no sample");
  census_.estimated |= sketch.sample()->thinned();
  // This fit's metric may refuse rows that the sketch took.
  double refused = 0;
  size_t kept = 0;
  sketch.sample()->for_each_batch([&](RowBatch& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (layout().metric() != Metric::kEuclidean && !layout().prepare(rows.values[i])) {
        refused += rows.counts[i];
        continue;
      }
      store_.add(rows.values[i], {rows.weights[i], rows.counts[i]});
      ++kept;
    }
  });
  const double rows = sketch.census().rows;
  refused = kept == 0 ? rows : std::min(std::round(refused), rows - 1);
  census_.rows -= refused;
  census_.skipped += refused;
}

}  // namespace pgu
