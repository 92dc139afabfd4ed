#include "sketch/hash_sample.h"

#include <algorithm>

#include "rows/canonical_order.h"

namespace pgu {
namespace {

// Enough for a 99th percentile, and for predicting gaps. Scoring a wide row costs as much as summing its
// products.
size_t capacity(const Layout& layout) { return std::clamp<size_t>(262144 / (layout.slots() + 1), 512, 4096); }

}  // namespace

uint64_t HashSample::hash(const Layout& layout, const double* raw) {
  if (layout.shape() == Shape::kPoint) return hash_row(raw, layout.slots());
  if (!by_name_) by_name_.emplace(layout);
  return (*by_name_)(raw);
}

void HashSample::add(const Layout& layout, const RowBatch& rows) {
  for (size_t i = 0; i < rows.size(); ++i) {
    if (highest_hash_ != UINT64_MAX && hash(layout, rows.values[i]) > highest_hash_) continue;
    rows_.add(rows.values[i], {rows.weights[i], 1});
    if (++added_ == capacity(layout)) thin(layout);
  }
}

void HashSample::thin(const Layout& layout) {
  added_ = 0;
  rows_.sort();
  if (rows_.rows() <= capacity(layout)) return;
  Array<uint64_t> hashes;
  rows_.for_each_row([&](const double* raw, double /*weight*/) { hashes.push_back(hash(layout, raw)); });
  const auto last = hashes.begin() + static_cast<ptrdiff_t>(capacity(layout) - 1);
  std::ranges::nth_element(hashes, last);
  highest_hash_ = *last;
  rows_.reformat(rows_.format(), [&](Array<double>& row, RecordHeader /*header*/) {
    return hash(layout, row.data()) <= highest_hash_;
  });
}

void HashSample::convert(const Conversion& conversion) {
  by_name_.reset();
  rows_.reformat({conversion.slots(), false}, [&](Array<double>& row, RecordHeader /*header*/) {
    conversion.apply(row);
    return true;
  });
}

RowBatch HashSample::rows(const Layout& layout) {
  thin(layout);
  rows_.sort();
  RowBatch batch(layout.slots());
  batch.values.reserve_rows(rows_.rows());
  rows_.for_each_row([&](const double* raw, double weight) {
    batch.values.append(raw);
    batch.weights.push_back(weight);
  });
  return batch;
}

}  // namespace pgu
