#include "sketch/hash_sample.h"

#include <algorithm>

#include "rows/canonical_order.h"

namespace pgu {

// Enough for a 99th percentile. Scoring a wide row costs as much as summing its products.
size_t HashSample::capacity() const {
  return std::clamp<size_t>(262144 / (rows_.format().width + 1), 512, 4096);
}

void HashSample::add(const double* raw, double weight) {
  if (hash_row(raw, rows_.format().width) > highest_hash_) return;
  rows_.add(raw, {weight, 1});
  if (++added_ == 2 * capacity()) thin();
}

void HashSample::add(const RowBatch& rows) {
  for (size_t i = 0; i < rows.size(); ++i) add(rows.values[i], rows.weights[i]);
}

void HashSample::thin() {
  added_ = 0;
  rows_.sort();
  if (rows_.rows() <= capacity()) return;
  size_t seen = 0;
  rows_.reformat(rows_.format(), [&](Array<double>& row, RecordHeader /*header*/) {
    if (++seen == capacity()) highest_hash_ = hash_row(row.data(), row.size());
    return seen <= capacity();
  });
  rows_.sort();
}

void HashSample::reformat(RecordFormat format, const Conversion& conversion) {
  rows_.reformat(format, [&](Array<double>& row, RecordHeader /*header*/) {
    conversion.apply(row);
    return true;
  });
}

void HashSample::for_each_row(const std::function<void(const double*, double)>& visit) {
  thin();
  rows_.for_each_row(visit);
}

}  // namespace pgu
