#pragma once

#include "fit/method.h"
#include "pg/input/row_reader.h"
#include "rows/collector.h"

namespace pgu::pg {

// Reads the features of an aggregate's rows. Groups with the same options share one.
class FitReader {
 public:
  // `fit` must outlive the reader.
  FitReader(Type type, const FitOptions& fit);

  // `group` has collector(), start(layout) and skip(), as GroupFit does.
  template <class Group>
  void add(Group& group, Datum features, double weight) {
    HeapTupleHeader row = nullptr;
    if (points_) {
      points_->read(features, Unit::kPlain, raw_.slots);
      if (raw_.slots.empty()) return group.skip();
    } else {
      row = row_of(features);
    }
    if (unlikely(group.collector() == nullptr)) group.start(first_layout());
    Collector& collector = *group.collector();
    if (row != nullptr) {
      read_row(row, collector);
    } else {
      points_->fit_place(collector.layout(), raw_.slots);
      if (unlikely(raw_.slots.size() != collector.layout().slots()))
        throw_wrong_width(collector.layout().columns().front(), raw_.slots.size());
    }
    collector.add(raw_.slots.data(), raw_.texts, weight);
  }

 private:
  HeapTupleHeader row_of(Datum features);
  std::shared_ptr<const Layout> first_layout();
  void read_row(HeapTupleHeader row, Collector& collector);

  const FitOptions& fit_;
  const ReadOptions& options_;
  std::optional<PointReader> points_;
  std::optional<RowReader> rows_;
  std::shared_ptr<const Layout> layout_;
  // So that groups share their layouts with block widths too: what each layout last became.
  std::map<std::shared_ptr<const Layout>, std::shared_ptr<const Layout>> widened_;
  RawRow raw_;
};

}  // namespace pgu::pg
