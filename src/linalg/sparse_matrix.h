#pragma once

#include <span>

#include "base/context.h"
#include "base/disjoint_sets.h"
#include "base/matrix.h"

namespace pgu {

// A square matrix in compressed rows; also a graph with a value on each link.
class SparseMatrix {
 public:
  struct Entry {
    uint32_t column;
    double value;
  };

  // Makes each row with fill(row, add). add(column) is that entry's value, which starts as 0.
  template <class Fill>
  static SparseMatrix build(Context& context, size_t size, size_t expected_entries, const Fill& fill) {
    SparseMatrix matrix(size, expected_entries);
    Array<Entry>& entries = matrix.entries_;
    Array<size_t> ends(size);  // just past where each column was last put
    for (uint32_t row = 0; row < size; ++row) {
      context.poll();
      const size_t start = entries.size();
      fill(row, [&](uint32_t column) -> double& {
        if (ends[column] <= start) {
          if (entries.size() == entries.capacity()) entries.reserve(entries.size() * 3 / 2 + 16);
          entries.push_back({column, 0});
          ends[column] = entries.size();
        }
        return entries[ends[column] - 1].value;
      });
      matrix.starts_[row + 1] = entries.size();
    }
    return matrix;
  }

  // Every row has `length` entries, for the caller to set.
  static SparseMatrix with_equal_rows(size_t size, size_t length);

  size_t size() const { return starts_.size() - 1; }
  size_t entries() const { return entries_.size(); }
  std::span<Entry> operator[](size_t row) {
    return {entries_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }
  std::span<const Entry> operator[](size_t row) const {
    return {entries_.data() + starts_[row], starts_[row + 1] - starts_[row]};
  }
  SparseMatrix transposed(Context& context) const;
  DisjointSets connected_sets(Context& context) const;

 private:
  SparseMatrix(size_t size, size_t expected_entries) : starts_(size + 1) {
    entries_.reserve(expected_entries);
  }

  Array<size_t> starts_;
  Array<Entry> entries_;
};

}  // namespace pgu
