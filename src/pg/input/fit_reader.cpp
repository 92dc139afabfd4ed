#include "pg/input/fit_reader.h"

#include "base/error.h"

namespace pgu::pg {

FitReader::FitReader(Type type, const FitOptions& fit) : fit_(fit), options_(fit.read) {
  if (type.form == Form::kRow) return;
  points_.emplace(type);
  require_row_for_columns(options_, "type " + type.name());
}

HeapTupleHeader FitReader::row_of(Datum features) {
  auto* row = row_header(features);
  if (likely(rows_ && rows_->reads(row))) return row;
  rows_.emplace(row);
  ColumnChoice choice = choose_columns(rows_->offer(), rows_->shape(), options_);

  if (!layout_) {
    layout_ = std::make_shared<Layout>(std::move(choice.source), options_);
  } else if (choice.source.columns != layout_->columns()) {
    throw Error(Fault::kWrongType, "expected rows of one type, got rows with different columns",
                "Cast the rows to a common type.");
  }
  rows_->bind(*layout_, choice.positions);
  return row;
}

std::shared_ptr<const Layout> FitReader::first_layout() {
  if (points_ && (!layout_ || layout_->slots() != raw_.slots.size() ||
                  layout_->columns().front().srid != points_->srid())) {
    const bool geographic = points_->in_degrees();
    const size_t width = geographic ? 2 : raw_.slots.size();
    const Column block{"", ColumnKind::kBlock, points_->type().unit(), width, points_->srid()};
    layout_ = std::make_shared<Layout>(
        Source{Shape::kPoint, {block}, geographic, points_->type().fits_float()}, options_);
  }
  require_fittable_width(fit_, layout_->slots());
  return layout_;
}

void FitReader::read_row(HeapTupleHeader row, Collector& collector) {
  while (const std::optional<RowReader::NewWidth> found = rows_->read(row, collector.layout(), raw_)) {
    constexpr size_t kMostRemembered = 64;
    if (widened_.size() > kMostRemembered) widened_.clear();
    std::shared_ptr<const Layout>& wider = widened_[collector.input().layout];
    const auto [column, width, srid, in_degrees] = *found;
    if (!wider || wider->columns()[column].width != width || wider->columns()[column].srid != srid ||
        wider->slots() != collector.layout().slots() + width)
      wider = collector.layout().with_block(column, width, srid, in_degrees);
    require_fittable_width(fit_, wider->slots());
    collector.convert(wider);
  }
}

}  // namespace pgu::pg
