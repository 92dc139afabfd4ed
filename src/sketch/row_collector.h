#pragma once

#include "rows/dataset.h"
#include "sketch/merging_collector.h"

namespace pgu {

// Keeps every row.
class RowCollector : public MergingCollector {
 public:
  RowCollector(Context& context, std::shared_ptr<const Layout> layout)
      : MergingCollector(context, std::move(layout)), store_(context, format()) {}

  // Valid until the next row is added.
  Dataset dataset();

 private:
  void keep(const double* raw, double weight) override { store_.add(raw, {weight, 1}); }
  void reformat(Widening widening) override { store_.reformat(format(), widening); }
  void absorb(Sketch& sketch) override;

  RowStore store_;
};

}  // namespace pgu
