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
  void reformat(const Conversion& conversion) override {
    store_.reformat(format(), [&](Array<double>& row, RecordHeader header) {
      return convert_row(conversion, row, header);
    });
  }
  void absorb(Sketch& sketch) override;

  RowStore store_;
};

}  // namespace pgu
