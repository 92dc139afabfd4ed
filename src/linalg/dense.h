#pragma once

#include "base/context.h"
#include "base/matrix.h"
#include "kernels/panels.h"

// Dense algebra that grows with the data, on the kernels and threads, and cancellable.
namespace pgu {

// result[i][p] = dot(rows[i], point p)
Matrix multiply(Context& context, const Matrix& rows, const Panels<double>& points);
// The ordinary product.
Matrix multiply(Context& context, const Matrix& left, const Matrix& right);
Matrix transposed(const Matrix& matrix);

// Makes the rows orthonormal, in order. A row that depends on those before it becomes zero.
void orthonormalize(Context& context, Matrix& rows);

// `matrix` holds the lower triangle of a symmetric matrix, row by row. Replaces it with the inverse of its
// Cholesky factor, and returns false if it is not positive definite.
bool invert_cholesky_factor(double* matrix, size_t size, const std::function<void()>& poll = [] {});

// Makes the largest entry positive; among entries that differ only by rounding, the first. Returns the
// factor, 1 or -1.
double fix_sign(double* vector, size_t size);

}  // namespace pgu
