#pragma once

#include <optional>

#include "rows/row_store.h"

namespace pgu {

// The adjusted Rand index of two labellings. The row store counts equal labels, however many different ones
// there are.
class AdjustedRand {
 public:
  explicit AdjustedRand(Context& context) : context_(context), pairs_(context, {2}) {}

  // Equal labels have equal codes.
  void add(double first, double second);
  // Nothing without rows.
  std::optional<double> result();

 private:
  Context& context_;
  RowStore pairs_;
};

}  // namespace pgu
