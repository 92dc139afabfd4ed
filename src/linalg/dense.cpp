#include "linalg/dense.h"

#include <cmath>

#include "kernels/product.h"

namespace pgu {

Matrix multiply(Context& context, const Matrix& rows, const Panels<double>& points) {
  constexpr size_t kTaskRows = 16;
  const size_t stride = PanelsView<double>::padded(points.points());
  Matrix result(rows.rows(), points.points());
  const double work = 2 * static_cast<double>(result.size()) * static_cast<double>(rows.columns());
  context.parallel_for(divide_up(rows.rows(), kTaskRows), work, [&](size_t task, size_t) {
    const size_t first = task * kTaskRows;
    const size_t count = std::min(kTaskRows, rows.rows() - first);
    Array<double> padded(count * stride);
    kernels::dot_products(rows[first], count, rows.columns(), points.view(), padded.data(), stride);
    for (size_t i = 0; i < count; ++i) result.set_row(first + i, padded.data() + i * stride);
  });
  return result;
}

Matrix multiply(Context& context, const Matrix& left, const Matrix& right) {
  return multiply(context, left, Panels<double>::of_columns(right.data(), right.rows(), right.columns()));
}

Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.columns(), matrix.rows());
  for (size_t i = 0; i < matrix.rows(); ++i) {
    for (size_t j = 0; j < matrix.columns(); ++j) result[j][i] = matrix[i][j];
  }
  return result;
}

void orthonormalize(Context& context, Matrix& rows) {
  const size_t width = rows.columns();
  for (size_t i = 0; i < rows.rows(); ++i) {
    context.poll();
    double* row = rows[i];
    const double before = kernels::dot(row, row, width);
    // A second round removes what rounding has left of the first.
    for (int round = 0; round < 2; ++round) {
      for (size_t j = 0; j < i; ++j)
        kernels::add_scaled(row, rows[j], -kernels::dot(row, rows[j], width), width);
    }
    const double after = kernels::dot(row, row, width);
    const double scale = after > 1e-24 * before ? 1 / std::sqrt(after) : 0;
    for (size_t j = 0; j < width; ++j) row[j] *= scale;
  }
}

bool invert_cholesky_factor(double* matrix, size_t size, const std::function<void()>& poll) {
  const auto row_of = [matrix](size_t i) { return matrix + i * (i + 1) / 2; };
  Array<double> factor(size);
  // With the inverse W of the leading rows at hand, the factor's next row is W times the matrix's.
  for (size_t i = 0; i < size; ++i) {
    if (i % 16 == 15) poll();
    double* row = row_of(i);
    for (size_t j = 0; j < i; ++j) factor[j] = kernels::dot(row_of(j), row, j + 1);
    const double pivot = row[i] - kernels::dot(factor.data(), factor.data(), i);
    if (!(pivot > 0)) return false;
    const double inverse = 1 / std::sqrt(pivot);
    std::fill_n(row, i, 0.0);
    for (size_t j = 0; j < i; ++j) kernels::add_scaled(row, row_of(j), -factor[j] * inverse, j + 1);
    row[i] = inverse;
  }
  return true;
}

double fix_sign(double* vector, size_t size) {
  double largest = 0;
  for (size_t j = 0; j < size; ++j) largest = std::max(largest, std::abs(vector[j]));
  const double* leading =
      std::find_if(vector, vector + size, [&](double x) { return std::abs(x) >= largest * (1 - 1e-6); });
  const double sign = leading != vector + size && *leading < 0 ? -1 : 1;
  for (size_t j = 0; j < size; ++j) vector[j] = vector[j] * sign + 0.0;
  return sign;
}

}  // namespace pgu
