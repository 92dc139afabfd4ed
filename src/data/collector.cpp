#include "data/collector.h"

#include "data/sketch.h"

namespace pgu {

Collector::Collector(Context& context, std::shared_ptr<const Layout> layout)
    : context_(context), floats_(layout->stores_floats()) {
  census_.layout = std::move(layout);
}

void Collector::add(double* raw, std::span<const std::string_view> labels, double weight) {
  const std::optional<double> magnitude = layout().prepare(raw);
  if (!magnitude) {
    skip();
    return;
  }
  if (layout().has_categories()) note_categories(raw, labels);
  census_.magnitude = std::max(census_.magnitude, *magnitude);
  ++census_.rows;
  keep(raw, weight);
}

void Collector::note_categories(const double* raw, std::span<const std::string_view> labels) {
  for (size_t column = 0; column < labels.size(); ++column) {
    if (layout().columns()[column].kind != ColumnKind::kCategory) continue;
    const std::string* fill = labels[column].data() == nullptr ? layout().category_fill(column) : nullptr;
    census_.categories.note(layout(), column, raw[layout().start(column)],
                            fill != nullptr ? *fill : labels[column]);
  }
  account_for_categories();
}

void Collector::account_for_categories() {
  if (census_.categories.bytes() == categories_memory_.bytes()) return;
  categories_memory_ = {};
  categories_memory_ =
      context_.reserve(static_cast<double>(census_.categories.bytes()), "the values of categories");
}

void Collector::widen(const std::shared_ptr<const Layout>& wider) {
  for (size_t column = 0; column < wider->columns().size(); ++column) {
    const size_t width = wider->columns()[column].width;
    if (width <= layout().columns()[column].width) continue;
    const bool last = layout().slots() + width == wider->slots();
    census_.layout = last ? wider : layout().with_width(column, width);
    reformat({layout().start(column), width, layout().fill(layout().start(column))});
  }
}

void Collector::add_sketch(Sketch& sketch) {
  for (size_t column = 0; column < layout().columns().size(); ++column) {
    const size_t ours = layout().columns()[column].width;
    const size_t theirs = sketch.layout().columns()[column].width;
    if (ours != theirs && ours * theirs != 0) layout().require_same_reading(sketch.layout());
    if (ours < theirs) widen(layout().with_width(column, theirs));
    if (theirs < ours) sketch.widen(sketch.layout().with_width(column, ours));
  }
  const bool floats = sketch.format().floats && (floats_ || census_.rows == 0);
  if (floats != floats_ && sketch.sample() != nullptr) {
    floats_ = floats;
    reformat({});
  }
  const Census& other = sketch.census();
  census_.categories.merge(layout(), other.categories);
  account_for_categories();
  census_.rows += other.rows;
  census_.skipped += other.skipped;
  census_.magnitude = std::max(census_.magnitude, other.magnitude);
  census_.estimated |= other.estimated;
  absorb(sketch);
}

}  // namespace pgu
