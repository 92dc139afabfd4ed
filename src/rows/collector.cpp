#include "rows/collector.h"

namespace pgu {

Collector::Collector(Context& context, std::shared_ptr<const Layout> layout)
    : context_(context), floats_(layout->stores_floats()) {
  input_.layout = std::move(layout);
}

void Collector::add(double* raw, std::span<const CategoryText> texts, double weight) {
  // Errors in the columns wait this long for others that only the values show, so that one try mends them
  // all.
  constexpr double kRowsBeforeRefusal = 10000;
  const std::optional<double> magnitude = layout().prepare(raw);
  if (!magnitude) return skip();
  if (layout().has_categories()) {
    if (const std::optional<size_t> crowded = note_categories(raw, texts))
      return add_without(*crowded, raw, texts, weight);
    if (input_.rows == kRowsBeforeRefusal &&
        (!layout().source().refusals.empty() || layout().source().columns_named))
      require_usable_columns();
  }
  input_.magnitude = std::max(input_.magnitude, *magnitude);
  ++input_.rows;
  keep(raw, weight);
}

// Stops at a column that is to be left out.
std::optional<size_t> Collector::note_categories(double* raw, std::span<const CategoryText> texts) {
  for (size_t column = 0; column < texts.size(); ++column) {
    if (layout().columns()[column].kind != ColumnKind::kCategory) continue;
    double& code = raw[layout().start(column)];
    const bool is_null = texts[column].text.data() == nullptr;
    if (text_columns_.is_watched(layout().columns()[column])) {
      if (!is_null && text_columns_.watch(layout(), column, texts[column].spelling)) return column;
      code = input_.categories.of(column).back().code;
      continue;
    }
    input_.categories.note(layout(), column, code, is_null ? layout().category_fill(column) : texts[column]);
    if (input_.categories.is_crowded(column) &&
        text_columns_.admit_crowded(layout(), column, input_.categories))
      return column;
  }
  account_for_categories();
  return std::nullopt;
}

void Collector::add_without(size_t column, const double* raw, std::span<const CategoryText> texts,
                            double weight) {
  std::vector<double> row(raw, raw + layout().slots());
  std::vector<CategoryText> others(std::from_range, texts);
  for (size_t c = 0; c < others.size(); ++c) {
    if (layout().columns()[c].kind == ColumnKind::kCategory && others[c].text.data() == nullptr)
      row[layout().start(c)] = kMissing;
  }
  row.erase(row.begin() + static_cast<ptrdiff_t>(layout().start(column)));
  others.erase(others.begin() + static_cast<ptrdiff_t>(column));
  convert(layout().without(column, LeftOut::Reason::kManyValues));
  add(row.data(), others, weight);
}

void Collector::drop_crowded() {
  for (size_t column = layout().columns().size(); column-- > 0;) {
    if (input_.categories.is_crowded(column) &&
        text_columns_.admit_crowded(layout(), column, input_.categories))
      convert(layout().without(column, LeftOut::Reason::kManyValues));
  }
}

void Collector::account_for_categories() {
  if (input_.categories.bytes() == categories_memory_.bytes()) return;
  categories_memory_ = {};
  categories_memory_ =
      context_.reserve(static_cast<double>(input_.categories.bytes()), "the values of categories");
}

void Collector::convert(std::shared_ptr<const Layout> layout) {
  settle();
  const Conversion conversion(*input_.layout, input_.categories, *layout);
  input_.layout = std::move(layout);
  input_.categories = conversion.categories();
  account_for_categories();
  reformat(conversion);
}

bool Collector::convert_row(const Conversion& conversion, Array<double>& row, RecordHeader header) {
  conversion.apply(row);
  for (size_t slot = 0; slot < layout().slots(); ++slot) {
    if (layout().is_category(slot) ? row[slot] != kNullCategory : !std::isnan(row[slot])) return true;
  }
  input_.rows -= std::round(header.count);
  skip(std::round(header.count));
  return false;
}

}  // namespace pgu
