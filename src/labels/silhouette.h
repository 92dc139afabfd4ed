#pragma once

#include <optional>

#include "rows/collector.h"
#include "rows/row_store.h"

namespace pgu {

// The mean silhouette of labelled rows: exact for up to kExactRows different rows, and otherwise that of a
// sample as large.
class Silhouette : public Collector {
 public:
  static constexpr size_t kExactRows = 10000;

  Silhouette(Context& context, std::shared_ptr<const Layout> layout)
      : Collector(context, std::move(layout)), store_(context, labelled_format()) {}

  // For the rows added next. Equal labels have equal codes.
  void set_label(double code) { label_ = code; }
  // Nothing with fewer than two labels. `recode`, if given, makes the codes independent of the row order.
  std::optional<double> result(const std::function<double(double)>& recode = {});

 private:
  RecordFormat labelled_format() const { return {layout().slots() + 1, false}; }
  void keep(const double* raw, double weight) override;
  void reformat(const Conversion& conversion) override {
    store_.reformat(labelled_format(), [&](Array<double>& row, RecordHeader header) {
      return convert_row(conversion, row, header);
    });
  }

  RowStore store_;
  double label_ = 0;
};

}  // namespace pgu
