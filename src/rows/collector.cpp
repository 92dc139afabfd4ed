#include "rows/collector.h"

namespace pgu {

Collector::Collector(Context& context, std::shared_ptr<const Layout> layout)
    : context_(context), floats_(layout->stores_floats()) {
  input_.layout = std::move(layout);
}

void Collector::add(double* raw, std::span<const std::string_view> texts, double weight) {
  const std::optional<double> magnitude = layout().prepare(raw);
  if (!magnitude) {
    skip();
    return;
  }
  if (layout().has_categories()) note_categories(raw, texts);
  input_.magnitude = std::max(input_.magnitude, *magnitude);
  ++input_.rows;
  keep(raw, weight);
}

void Collector::note_categories(const double* raw, std::span<const std::string_view> texts) {
  for (size_t column = 0; column < texts.size(); ++column) {
    if (layout().columns()[column].kind != ColumnKind::kCategory) continue;
    const std::string* fill = texts[column].data() == nullptr ? layout().category_fill(column) : nullptr;
    input_.categories.note(layout(), column, raw[layout().start(column)],
                           fill != nullptr ? *fill : texts[column]);
  }
  account_for_categories();
}

void Collector::account_for_categories() {
  if (input_.categories.bytes() == categories_memory_.bytes()) return;
  categories_memory_ = {};
  categories_memory_ =
      context_.reserve(static_cast<double>(input_.categories.bytes()), "the values of categories");
}

void Collector::widen(const std::shared_ptr<const Layout>& wider) {
  for (size_t column = 0; column < wider->columns().size(); ++column) {
    const size_t width = wider->columns()[column].width;
    if (width <= layout().columns()[column].width) continue;
    const bool last = layout().slots() + width == wider->slots();
    input_.layout = last ? wider : layout().with_width(column, width);
    reformat({layout().start(column), width, layout().fill(layout().start(column))});
  }
}

}  // namespace pgu
