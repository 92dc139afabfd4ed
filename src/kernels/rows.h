#pragma once

#include <cstddef>
#include <cstdint>

// Plain loops over the values of rows, compiled for each SIMD target.
namespace pgu::kernels {

// Copies `count` rows that lie `stride` bytes apart into a count by width matrix.
void gather_rows(const float* rows, size_t count, size_t width, size_t stride, double* out);
void gather_rows(const double* rows, size_t count, size_t width, size_t stride, double* out);

// `values` need not be aligned.
void widen(const void* values, size_t count, double* out);
void narrow(const double* values, size_t count, float* out);
// Whether narrow() would keep every value but NaN as it is.
bool fit_floats(const double* values, size_t count);

// out[i][j] = (rows[i][j] - origin[j]) * scale, kept far enough within the range of a float to be summed.
void narrow_offsets(const double* rows, size_t count, size_t width, const double* origin, double scale,
                    float* out);

// out[i * out_stride + j] = rows[i][j] - origin[j]. `out` may be `rows`.
void subtract_origin(const double* rows, size_t count, size_t width, const double* origin, double* out,
                     size_t out_stride);

// `rules` is 4 by width: the least and the greatest value of each column, then an offset and a factor. Writes
// (value - offset) * factor until a row has a value that is out of its range or NaN, and returns how many
// rows came before that one.
size_t scale_plain_rows(const double* rows, size_t count, size_t width, const double* rules, double* out);

// out[j] is `mark` where values[j] equals `wanted`, and else 0. False if none does.
bool mark_equal(const double* values, size_t count, double wanted, double mark, double* out);

void divide(double* values, size_t count, double divisor);

// out[i] = the sum over j of |columns[j][i] - point[j]|, for `count` points that are stored by column.
void city_block_distances(const double* columns, size_t count, size_t width, const double* point,
                          double* out);

// Turns -0 into 0, and returns the largest magnitude; it is not finite if any value is not.
double tidy_values(double* values, size_t count);

// `sums` has three rows of `width` for each label: a reference row, then the weighted sums of differences
// from it and of their squares. `totals` has a weight and a count for each label; a label of weight 0 needs
// no sums yet.
void add_by_label(const double* rows, size_t count, size_t width, const uint32_t* labels,
                  const double* weights, const double* counts, double* sums, double* totals);

// sums[j] += weights[i] * rows[i][j], over all rows.
void add_weighted_rows(const double* rows, size_t count, size_t width, const double* weights, double* sums);
// sums[j] += weights[i] * (rows[i][j] - center[j]), and squares[j] likewise with the difference squared.
void add_deviations(const double* rows, size_t count, size_t width, const double* weights,
                    const double* center, double* sums, double* squares);

// For each column, over its values that are not NaN: the weighted sums of the powers 0 to 2 of their offsets
// from `origin`, and their largest magnitude. `out` is 4 by width.
void power_sums(const double* rows, size_t count, size_t width, const double* weights, const double* origin,
                double* out);

}  // namespace pgu::kernels
