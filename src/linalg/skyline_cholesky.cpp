#include "linalg/skyline_cholesky.h"

#include <cmath>
#include <numeric>

#include "kernels/product.h"

namespace pgu {
namespace {

// Of each diagonal entry: well above the rounding of a pivot.
constexpr double kShift = 1e-13;

// Visits every part of the graph, each from the first of `seeds` in it, and reverses the order.
Array<uint32_t> reverse_breadth_first(Context& context, const SparseMatrix& matrix,
                                      const Array<uint32_t>& seeds) {
  Array<uint32_t> order;
  std::vector<bool> seen(matrix.size());
  const auto visit = [&](uint32_t row) {
    if (!seen[row]) order.push_back(row);
    seen[row] = true;
  };
  size_t done = 0;
  for (const uint32_t seed : seeds) {
    for (visit(seed); done < order.size(); ++done) {
      context.poll();
      for (const auto& entry : matrix[order[done]]) visit(entry.column);
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

SkylineCholesky::SkylineCholesky(Context& context, const SparseMatrix& matrix)
    : context_(context), order_(matrix.size()), starts_(matrix.size() + 1) {
  // Each search starts where the last one ended, at the rim of the graph, where levels are narrow.
  std::ranges::iota(order_, 0);
  for (int round = 0; round < 3; ++round) order_ = reverse_breadth_first(context, matrix, order_);
  Array<uint32_t> positions(size());
  for (uint32_t i = 0; i < size(); ++i) positions[order_[i]] = i;
  for (uint32_t i = 0; i < size(); ++i) {
    uint32_t first = i;
    for (const auto& entry : matrix[order_[i]]) first = std::min(first, positions[entry.column]);
    starts_[i + 1] = starts_[i] + i - first + 1;
  }
  factor_.reserve(starts_.back());

  // Rows that are factored together share each pass over the rows above them.
  constexpr size_t kBand = 16;
  for (size_t first = 0; first < size(); first += kBand) {
    const size_t last = std::min(first + kBand, size());
    factor_.resize(starts_[last]);
    for (size_t i = first; i < last; ++i) {
      for (const auto& [column, value] : matrix[order_[i]]) {
        if (positions[column] <= i) factor_[at(i, positions[column])] = value;
      }
    }
    factor_rows(first, last);
  }
}

void SkylineCholesky::factor_rows(size_t first, size_t last) {
  size_t leftmost = first;
  for (size_t i = first; i < last; ++i) leftmost = std::min(leftmost, first_column(i));
  for (size_t j = leftmost; j < last; ++j) {
    context_.poll();
    for (size_t i = std::max(first, j); i < last; ++i) {
      if (first_column(i) > j) continue;
      const size_t from = std::max(first_column(i), first_column(j));
      double& entry = factor_[at(i, j)];
      const double rest = entry - kernels::dot(&factor_[at(i, from)], &factor_[at(j, from)], j - from);
      entry = i > j ? rest * factor_[at(j, j)] : 1 / std::sqrt(std::max(rest, 0.0) + kShift * entry);
    }
  }
}

void SkylineCholesky::solve(double* values) const {
  Array<double> x(size());
  for (size_t i = 0; i < size(); ++i) {
    context_.poll();
    const size_t from = first_column(i);
    x[i] = (values[order_[i]] - kernels::dot(&factor_[starts_[i]], &x[from], i - from)) * factor_[at(i, i)];
  }
  for (size_t i = size(); i-- > 0;) {
    context_.poll();
    const size_t from = first_column(i);
    values[order_[i]] = x[i] * factor_[at(i, i)];
    kernels::add_scaled(&x[from], &factor_[starts_[i]], -values[order_[i]], i - from);
  }
}

}  // namespace pgu
