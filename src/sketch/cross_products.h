#pragma once

#include <memory>

#include "base/context.h"
#include "features/encoding.h"
#include "kernels/panels.h"
#include "rows/records.h"

namespace pgu {

// The mean and covariance of points.
struct Moments {
  Array<double> mean;
  Matrix covariance;  // divided by the total weight; the lower triangle
  // In its place, for a fit that takes few rows: their offsets from the mean, times the roots of their
  // shares.
  Matrix rows;
  bool is_rounded = false;  // Some products were taken in single precision.
};

// Sums of products of raw rows, from which the covariance under any scaling and mean filling follows.
// After a column for each slot come indicators: one for each value of a category, and one for each slot that
// has been missing. Each is added when first needed, as a column that was zero so far.
class CrossProducts {
 public:
  CrossProducts(Context& context, size_t slots);
  CrossProducts(CrossProducts&&) = default;
  CrossProducts& operator=(CrossProducts&&) = delete;
  ~CrossProducts();

  // `rows` have had Layout::apply_log, and are overwritten. The arithmetic may go on in the background.
  // With `may_round`, wide rows are multiplied in single precision, and only the batches summed in double.
  // Returns whether these were.
  bool add(const Layout& layout, RowBatch& rows, bool may_round = false);
  void merge(CrossProducts other);
  void convert(const Conversion& conversion);
  double weight() const { return weight_; }
  Moments moments(const Encoding& encoding) const;

  void write(ByteWriter& out) const;
  static CrossProducts read(Context& context, const Layout& layout, ByteReader& in);

 private:
  struct Indicator {
    size_t slot;
    double code;

    auto operator<=>(const Indicator&) const = default;
  };
  // Buffers for add(), which all groups share. Fresh ones for each batch would be faulted in page by page.
  struct Workspace {
    // One of each pair is being multiplied while the other is filled.
    std::array<Panels<double>, 2> columns;
    std::array<Panels<float>, 2> rounded_columns;
    size_t turn = 0;
  };
  static constexpr double kIsMissing = -1;
  static constexpr size_t kNone = SIZE_MAX;

  size_t slots() const { return origins_.size(); }
  size_t columns() const { return means_.size(); }
  size_t stride() const { return round_up(columns(), 8); }
  size_t column_of(Indicator indicator) const;
  Pin pin(Pin::Access access) const;

  void rearrange(const Array<size_t>& new_columns, size_t count);
  void include(std::vector<Indicator> indicators);
  void expand(const Layout& layout, RowBatch& rows);
  template <class T>
  void start_products(const RowBatch& rows, const Array<double>& mean, Panels<T>& packed);
  void move_origin(size_t slot, double origin);

  Context* context_;
  // A slot's column is its value less its origin, or 0 if missing. The origin is NaN until a value has come.
  Array<double> origins_;
  std::vector<Indicator> indicators_;  // sorted
  Array<double> means_;
  double weight_ = 0;
  std::unique_ptr<Block> products_;  // about the means; the lower triangle of a square of stride()
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace pgu
