#include "kernels/codes.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/codes.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

constexpr size_t kN = kLanes<float>;

#if HWY_TARGET == HWY_SCALAR
// One lane cannot hold a pair of coordinates.
void code_products(const int16_t* const* queries, const int8_t* codes, const float* scales, size_t count,
                   size_t depth, float* out, size_t stride) {
  for (size_t q = 0; q < kCodeQueries; ++q) {
    for (size_t p = 0; p < count; ++p) {
      int32_t sum = 0;
      for (size_t j = 0; j < depth; ++j) sum += queries[q][j] * codes[code_offset(p, j, depth)];
      out[q * stride + p] = scales[p] * static_cast<float>(sum);
    }
  }
}
#else
// Otherwise GCC forms all products of a step before it adds any, and runs out of registers.
template <class Vector>
HWY_INLINE void keep_in_register([[maybe_unused]] Vector& vector) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  asm volatile("" : "+x"(vector.raw));
#endif
}

void code_products(const int16_t* const* queries, const int8_t* codes, const float* scales, size_t count,
                   size_t depth, float* out, size_t stride) {
  constexpr size_t kVectors = std::min<size_t>(2, kCodePanel / kN);
  const Tag<float> d;
  const Tag<int32_t> d32;
  const Tag<int16_t> d16;
  const hn::Rebind<int8_t, decltype(d16)> d8;
  for (size_t first = 0; first < count; first += kVectors * kN) {
    // Some targets need a second sum, and the others leave it alone.
    hn::Vec<decltype(d32)> sums[kCodeQueries][kVectors];
    hn::Vec<decltype(d32)> others[kCodeQueries][kVectors];
    PGU_UNROLL for (size_t q = 0; q < kCodeQueries; ++q) {
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) sums[q][v] = others[q][v] = hn::Zero(d32);
    }
    const int8_t* pairs = codes + code_offset(first, 0, depth);
    for (size_t j = 0; j < depth; j += 2, pairs += 2 * kCodePanel) {
      hn::Vec<decltype(d16)> loaded[kVectors];
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        loaded[v] = hn::PromoteTo(d16, hn::LoadU(d8, pairs + 2 * v * kN));
      }
      PGU_UNROLL for (size_t q = 0; q < kCodeQueries; ++q) {
        int32_t pair = 0;
        std::memcpy(&pair, queries[q] + j, sizeof pair);
        const auto factors = hn::BitCast(d16, hn::Set(d32, pair));
        PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
          sums[q][v] = hn::ReorderWidenMulAccumulate(d32, factors, loaded[v], sums[q][v], others[q][v]);
          keep_in_register(sums[q][v]);
        }
      }
    }
    PGU_UNROLL for (size_t q = 0; q < kCodeQueries; ++q) {
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        const size_t at = first + v * kN;
        const auto products = hn::ConvertTo(d, hn::RearrangeToOddPlusEven(sums[q][v], others[q][v]));
        hn::StoreU(hn::Mul(products, hn::LoadU(d, scales + at)), d, out + q * stride + at);
      }
    }
  }
}
#endif

size_t select_below(const float* terms, float factor, const float* products, size_t count, float limit,
                    uint32_t* selected) {
  constexpr size_t kWord = 64;
  const Tag<float> d;
  size_t found = 0;
  for (size_t first = 0; first < count; first += kWord) {
    const size_t size = std::min(kWord, count - first);
    uint64_t passed = 0;
    for (size_t lane = 0; lane < size; lane += kN) {
      const auto values = hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, products + first + lane),
                                     hn::LoadU(d, terms + first + lane));
      uint8_t bits[8] = {};
      hn::StoreMaskBits(d, hn::Lt(values, hn::Set(d, limit)), bits);
      passed |= (bits[0] | uint64_t{bits[1]} << 8) << lane;
    }
    for (passed &= ~uint64_t{0} >> (kWord - size); passed != 0; passed &= passed - 1)
      selected[found++] = static_cast<uint32_t>(first + std::countr_zero(passed));
  }
  return found;
}

// Calls whole(j) for each whole vector, and single(j) for the values that are left.
template <class Whole, class Single>
HWY_INLINE void for_values(size_t count, const Whole& whole, const Single& single) {
  size_t j = 0;
  for (; j + kN <= count; j += kN) whole(j);
  for (; j < count; ++j) single(j);
}

HWY_INLINE float total(hn::Vec<Tag<float>> lanes) { return hn::GetLane(hn::SumOfLanes(Tag<float>(), lanes)); }

template <size_t Rows>
HWY_INLINE void add_distance_tile(const float* point, const float* rows, size_t width, const uint32_t* picks,
                                  float* sums) {
  const Tag<float> d;
  hn::Vec<Tag<float>> lanes[Rows];
  const float* picked[Rows];
  PGU_UNROLL for (size_t r = 0; r < Rows; ++r) {
    lanes[r] = hn::Zero(d);
    picked[r] = rows + picks[r] * width;
  }
  for_values(
      width,
      [&](size_t j) HWY_ATTR {
        PGU_UNROLL for (size_t r = 0; r < Rows; ++r) {
          const auto difference = hn::Sub(hn::LoadU(d, point + j), hn::LoadU(d, picked[r] + j));
          lanes[r] = hn::MulAdd(difference, difference, lanes[r]);
        }
      },
      [&](size_t j) {
        for (size_t r = 0; r < Rows; ++r) sums[r] += (point[j] - picked[r][j]) * (point[j] - picked[r][j]);
      });
  PGU_UNROLL for (size_t r = 0; r < Rows; ++r) sums[r] += total(lanes[r]);
}

void add_squared_distances(const float* point, const float* rows, size_t width, const uint32_t* picks,
                           size_t count, float* sums) {
  size_t i = 0;
  for (; i + 4 <= count; i += 4) add_distance_tile<4>(point, rows, width, picks + i, sums + i);
  for (; i < count; ++i) add_distance_tile<1>(point, rows, width, picks + i, sums + i);
}

float squared_length(const float* values, size_t count) {
  const Tag<float> d;
  auto lanes = hn::Zero(d);
  float rest = 0;
  for_values(
      count,
      [&](size_t j) HWY_ATTR {
        const auto value = hn::LoadU(d, values + j);
        lanes = hn::MulAdd(value, value, lanes);
      },
      [&](size_t j) { rest += values[j] * values[j]; });
  return total(lanes) + rest;
}

Rounding round_to_whole(const float* values, size_t count, float most, int16_t* out) {
  constexpr float kNegligible = 1e-20F;
  const Tag<float> d;
  const hn::CappedTag<float, 1> single;
  auto largest_lanes = hn::Zero(d);
  float largest = kNegligible;
  for_values(
      count,
      [&](size_t j) HWY_ATTR { largest_lanes = hn::Max(largest_lanes, hn::Abs(hn::LoadU(d, values + j))); },
      [&](size_t j) { largest = std::max(largest, std::abs(values[j])); });
  largest = std::max(largest, hn::GetLane(hn::MaxOfLanes(d, largest_lanes)));
  const float scale = largest / most;
  const float inverse = most / largest;
  const auto step = [&](auto tag, size_t j, auto& squares, auto& errors) HWY_ATTR {
    const hn::Rebind<int16_t, decltype(tag)> d16;
    const auto value = hn::LoadU(tag, values + j);
    const auto whole = hn::NearestInt(hn::Mul(value, hn::Set(tag, inverse)));
    hn::StoreU(hn::DemoteTo(d16, whole), d16, out + j);
    const auto rounded = hn::Mul(hn::ConvertTo(tag, whole), hn::Set(tag, scale));
    squares = hn::MulAdd(rounded, rounded, squares);
    errors = hn::MulAdd(hn::Sub(value, rounded), hn::Sub(value, rounded), errors);
  };
  auto squares = hn::Zero(d);
  auto errors = hn::Zero(d);
  auto last_squares = hn::Zero(single);
  auto last_errors = hn::Zero(single);
  for_values(
      count, [&](size_t j) HWY_ATTR { step(d, j, squares, errors); },
      [&](size_t j) HWY_ATTR { step(single, j, last_squares, last_errors); });
  return {scale, total(squares) + hn::GetLane(last_squares), total(errors) + hn::GetLane(last_errors)};
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(code_products);
HWY_EXPORT(select_below);
HWY_EXPORT(add_squared_distances);
HWY_EXPORT(squared_length);
HWY_EXPORT(round_to_whole);

void code_products(const int16_t* const* queries, const int8_t* codes, const float* scales, size_t count,
                   size_t depth, float* out, size_t stride) {
  HWY_DYNAMIC_DISPATCH(code_products)(queries, codes, scales, count, depth, out, stride);
}

size_t select_below(const float* terms, float factor, const float* products, size_t count, float limit,
                    uint32_t* selected) {
  return HWY_DYNAMIC_DISPATCH(select_below)(terms, factor, products, count, limit, selected);
}

void add_squared_distances(const float* point, const float* rows, size_t width, const uint32_t* picks,
                           size_t count, float* sums) {
  HWY_DYNAMIC_DISPATCH(add_squared_distances)(point, rows, width, picks, count, sums);
}

float squared_length(const float* values, size_t count) {
  return HWY_DYNAMIC_DISPATCH(squared_length)(values, count);
}

Rounding round_to_whole(const float* values, size_t count, float most, int16_t* out) {
  return HWY_DYNAMIC_DISPATCH(round_to_whole)(values, count, most, out);
}

}  // namespace pgu::kernels
#endif
