#pragma once

#include <span>
#include <string_view>

#include "base/context.h"
#include "features/conversion.h"
#include "features/input_summary.h"
#include "features/text_columns.h"
#include "rows/records.h"

namespace pgu {

// Takes in the rows of one group.
class Collector {
 public:
  Collector(Context& context, std::shared_ptr<const Layout> layout);
  Collector(Collector&&) = delete;
  virtual ~Collector() = default;

  Context& context() const { return context_; }
  const InputSummary& input() const { return input_; }
  const Layout& layout() const { return *input_.layout; }

  // `raw` is as a reader gave it, and is changed. `texts` has an entry for each column, used for categories.
  void add(double* raw, std::span<const CategoryText> texts, double weight);
  void skip(double rows = 1) { input_.skipped += rows; }
  // Adopts another layout of the same table; see Conversion.
  void convert(std::shared_ptr<const Layout> layout);
  // Throws if some columns must be mended.
  void require_usable_columns() const { text_columns_.require_usable(layout(), input_.categories); }

 protected:
  RecordFormat format() const { return {layout().slots(), floats_}; }
  void store_floats(bool floats) { floats_ = floats; }

  virtual void keep(const double* raw, double weight) = 0;
  // Before the layout changes.
  virtual void settle() {}
  // The layout, or format(), has changed.
  virtual void reformat(const Conversion& conversion) = 0;
  // For RowStore::reformat. A row that had a value only in a column that has gone is skipped.
  bool convert_row(const Conversion& conversion, Array<double>& row, RecordHeader header);
  // Leaves out the columns that have too many values.
  void drop_crowded();

  void account_for_categories();

  InputSummary input_;

 private:
  std::optional<size_t> note_categories(double* raw, std::span<const CategoryText> texts);
  void add_without(size_t column, const double* raw, std::span<const CategoryText> texts, double weight);

  Context& context_;
  bool floats_;
  Reservation categories_memory_;
  TextColumns text_columns_;
};

}  // namespace pgu
