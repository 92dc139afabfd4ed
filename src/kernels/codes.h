#pragma once

#include <cstddef>
#include <cstdint>

// The inner loops of the approximate neighbor search. A code is a point whose coordinates are signed bytes.
namespace pgu::kernels {

// Codes lie in panels of this many. A panel has the first two coordinates of each, then the next two.
constexpr size_t kCodePanel = 16;
constexpr size_t kCodeQueries = 4;
// Up to here, products with 16-bit queries fit in 32 bits.
constexpr size_t kMostCodeDepth = 512;

// Where coordinate `j` of a code lies. `depth` is even.
constexpr size_t code_offset(size_t code, size_t j, size_t depth) {
  return code / kCodePanel * kCodePanel * depth + j / 2 * 2 * kCodePanel + code % kCodePanel * 2 + j % 2;
}

// out[q * stride + p] = scales[p] * dot(queries[q], code p), for kCodeQueries queries and whole panels.
void code_products(const int16_t* const* queries, const int8_t* codes, const float* scales, size_t count,
                   size_t depth, float* out, size_t stride);

// Lists each p below `count` with terms[p] + factor * products[p] < limit, and returns how many there are.
// The arrays have room for whole panels.
size_t select_below(const float* terms, float factor, const float* products, size_t count, float limit,
                    uint32_t* selected);

// sums[i] += the squared distance from `point` to row picks[i] of `rows`.
void add_squared_distances(const float* point, const float* rows, size_t width, const uint32_t* picks,
                           size_t count, float* sums);

float squared_length(const float* values, size_t count);

struct Rounding {
  float scale;          // values are about scale * whole numbers
  float squared;        // the length of what they were rounded to
  float squared_error;  // and of what that lost
};
// Rounds to whole numbers of at most `most` in size.
Rounding round_to_whole(const float* values, size_t count, float most, int16_t* out);

}  // namespace pgu::kernels
