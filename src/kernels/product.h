#pragma once

#include <cstdint>
#include <span>

#include "kernels/panels.h"

namespace pgu::kernels {

// out[i][p] = dot(rows[i], point p). A row of `out` needs room for points.points rounded up to kWidth.
// A row's result does not depend on how many rows come with it.
void dot_products(const float* rows, size_t count, size_t row_stride, PanelsView<float> points, float* out,
                  size_t out_stride);
void dot_products(const double* rows, size_t count, size_t row_stride, PanelsView<double> points, double* out,
                  size_t out_stride);

// The same for one row less `origin`. `offsets` is scratch with room for that row. The points come by
// reference, because copying a view stalls for longer than a short row takes.
void offset_dot_products(const double* row, const double* origin, const Panels<double>& points,
                         double* offsets, double* out);

// The same for one row that is zero but in `columns`.
void sparse_dot_products(const float* row, std::span<const uint32_t> columns, PanelsView<float> points,
                         float* out);

// Sets point j, coordinate t to scales[t] * (rows[t][j] - center[j]): the input of add_gram.
void pack_columns(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                  Panels<double>& out);
void pack_columns(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                  Panels<float>& out);

// out[i][j] += dot(point i, point j), for j <= i and i in [first, last); entries just above the diagonal are
// scratch. `first` is a multiple of 8, and `out` is square, with points.points rounded up to 8 on each side.
void add_gram(PanelsView<double> points, size_t first, size_t last, double* out);
void add_gram(PanelsView<float> points, size_t first, size_t last, double* out);

double dot(const double* left, const double* right, size_t count);
// target += factor * source
void add_scaled(double* target, const double* source, double factor, size_t count);

// One row of a Householder step on a lower triangle: row -= v_i * w + w_i * v over `count` entries, then
// product += u_i * row. Returns dot(row, u).
double reflect_row(double* row, size_t count, const double* v, const double* w, double v_i, double w_i,
                   const double* u, double u_i, double* product);

}  // namespace pgu::kernels
