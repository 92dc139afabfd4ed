#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/context.h"
#include "data/census.h"
#include "data/records.h"

namespace pgu {

class Sketch;

// Takes in the rows, or the sketches, of one group.
class Collector {
 public:
  Collector(Context& context, std::shared_ptr<const Layout> layout);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  virtual ~Collector() = default;

  Context& context() const { return context_; }
  const Census& census() const { return census_; }
  const Layout& layout() const { return *census_.layout; }

  // `raw` is as a reader gave it, and is changed. `labels` has an entry for each column, used for categories.
  void add(double* raw, std::span<const std::string_view> labels, double weight);
  void skip(double rows = 1) { census_.skipped += rows; }
  // Adopts `wider`: this layout with the width of more blocks known.
  void widen(const std::shared_ptr<const Layout>& wider);
  void add_sketch(Sketch& sketch);

 protected:
  RecordFormat format() const { return {layout().slots(), floats_}; }
  void store_floats(bool floats) { floats_ = floats; }

  virtual void keep(const double* raw, double weight) = 0;
  // format() has changed.
  virtual void reformat(Widening widening) = 0;
  // The sketch has this collector's columns, and census() includes it.
  virtual void absorb(Sketch& sketch) = 0;

  Census census_;

 private:
  void note_categories(const double* raw, std::span<const std::string_view> labels);
  void account_for_categories();

  Context& context_;
  bool floats_;
  Reservation categories_memory_;
};

}  // namespace pgu
