#pragma once

#include <algorithm>
#include <cstddef>

#include "base/charge.h"

namespace pgu {

constexpr size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t round_up(size_t value, size_t multiple) { return divide_up(value, multiple) * multiple; }

template <class Values>
double sum_of(const Values& values) {
  return std::ranges::fold_left(values, 0.0, std::plus());
}

// The upper of two middle values.
inline double median_of(Array<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// Dense and row-major; matrix[i] points at row i.
template <class T>
class MatrixOf {
 public:
  MatrixOf() = default;
  MatrixOf(size_t rows, size_t columns) : rows_(rows), columns_(columns), values_(rows * columns) {}

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  size_t size() const { return values_.size(); }
  size_t bytes() const { return size() * sizeof(T); }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  T* operator[](size_t row) { return data() + row * columns_; }
  const T* operator[](size_t row) const { return data() + row * columns_; }
  auto begin() { return values_.begin(); }
  auto end() { return values_.end(); }
  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }

  void fill(T value) { std::fill(begin(), end(), value); }
  void reserve_rows(size_t rows) { values_.reserve(rows * columns_); }
  void resize_rows(size_t rows) {
    values_.resize(rows * columns_);
    rows_ = rows;
  }
  // `rows` must not point into this matrix.
  void append(const T* rows, size_t count = 1) {
    values_.insert(values_.end(), rows, rows + count * columns_);
    rows_ += count;
  }
  void set_row(size_t row, const T* values) { std::copy_n(values, columns_, (*this)[row]); }

  bool operator==(const MatrixOf&) const = default;

 private:
  size_t rows_ = 0;
  size_t columns_ = 0;
  Array<T> values_;
};

using Matrix = MatrixOf<double>;

// Each column's median over at most `voters` rows, evenly spaced among the first `rows`. As an origin for
// single precision, it keeps a remote row from costing the others their digits.
inline Array<double> column_medians(const Matrix& matrix, size_t rows, size_t voters) {
  Array<double> medians(matrix.columns());
  Array<double> column(std::min(rows, voters));
  for (size_t j = 0; j < medians.size(); ++j) {
    for (size_t i = 0; i < column.size(); ++i) column[i] = matrix[i * rows / column.size()][j];
    medians[j] = median_of(column);
  }
  return medians;
}

}  // namespace pgu
