#pragma once

#include "features/conversion.h"
#include "rows/row_hash.h"
#include "rows/row_store.h"

namespace pgu {

// A few thousand distinct raw rows, those with the lowest hashes, and their weights. It does not depend on
// the order of the rows, nor on how parallel workers have shared them.
class HashSample {
 public:
  HashSample(Context& context, size_t slots) : rows_(context, {slots, false}) {}

  void add(const Layout& layout, const RowBatch& rows);
  void convert(const Conversion& conversion);
  RowBatch rows(const Layout& layout);

 private:
  uint64_t hash(const Layout& layout, const double* raw);
  void thin(const Layout& layout);

  RowStore rows_;
  std::optional<RowHash> by_name_;
  uint64_t highest_hash_ = UINT64_MAX;
  size_t added_ = 0;
};

}  // namespace pgu
