#pragma once

#include <span>
#include <string_view>

#include "base/context.h"
#include "features/input_summary.h"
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
  void add(double* raw, std::span<const std::string_view> texts, double weight);
  void skip(double rows = 1) { input_.skipped += rows; }
  // Adopts `wider`: this layout with the width of more blocks known.
  void widen(const std::shared_ptr<const Layout>& wider);

 protected:
  RecordFormat format() const { return {layout().slots(), floats_}; }
  void store_floats(bool floats) { floats_ = floats; }

  virtual void keep(const double* raw, double weight) = 0;
  // format() has changed.
  virtual void reformat(Widening widening) = 0;

  void account_for_categories();

  InputSummary input_;

 private:
  void note_categories(const double* raw, std::span<const std::string_view> texts);

  Context& context_;
  bool floats_;
  Reservation categories_memory_;
};

}  // namespace pgu
