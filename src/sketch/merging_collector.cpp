#include "sketch/merging_collector.h"

#include "base/error.h"
#include "sketch/sketch.h"

namespace pgu {

void MergingCollector::add_sketch(Sketch& sketch) {
  const bool floats = sketch.format().floats && (format().floats || input_.rows == 0);
  if (floats != format().floats && sketch.sample() != nullptr) {
    settle();
    store_floats(floats);
    reformat({layout(), input_.categories, layout()});
  }
  const InputSummary& other = sketch.input();
  input_.categories.merge(layout(), other.categories);
  account_for_categories();
  input_.rows += other.rows;
  input_.skipped += other.skipped;
  input_.magnitude = std::max(input_.magnitude, other.magnitude);
  input_.estimated |= other.estimated;
  absorb(sketch);
  drop_crowded();
}

}  // namespace pgu
