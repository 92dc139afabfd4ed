#pragma once

#include "features/conversion.h"
#include "rows/row_store.h"

namespace pgu {

// The distinct raw rows with the lowest hashes, and their weights. It does not depend on the order of the
// rows, nor on how parallel workers have shared them.
class HashSample {
 public:
  HashSample(Context& context, RecordFormat format) : rows_(context, format) {}

  void add(const double* raw, double weight);
  void add(const RowBatch& rows);
  void reformat(RecordFormat format, const Conversion& conversion);
  void for_each_row(const std::function<void(const double* raw, double weight)>& visit);

 private:
  size_t capacity() const;
  void thin();

  RowStore rows_;
  uint64_t highest_hash_ = UINT64_MAX;
  size_t added_ = 0;
};

}  // namespace pgu
