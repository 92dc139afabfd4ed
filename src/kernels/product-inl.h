// The register tile behind every matrix product. Included once for each SIMD target.
#if defined(PGU_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PGU_PRODUCT_INL
#undef PGU_PRODUCT_INL
#else
#define PGU_PRODUCT_INL
#endif

#include "kernels/panels.h"
#include "kernels/targets.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
constexpr size_t kLanes = hn::MaxLanes(Tag<T>());
constexpr size_t kTileRows = HWY_TARGET == HWY_AVX3 ? 8 : 4;

// The left factor: element (i, t) is at data[i * row_stride + t * depth_stride].
template <class T>
struct Strided {
  const T* data;
  size_t row_stride;
  size_t depth_stride;
};

// Multiplies by the points from `first` on, whose results start at `out`.
template <size_t Rows, size_t Vectors, bool Accumulate, class T>
HWY_INLINE void product_tile(Strided<T> left, PanelsView<T> right, size_t first, T* out, size_t out_stride) {
  const Tag<T> d;
  constexpr size_t kN = kLanes<T>;
  hn::Vec<Tag<T>> sums[Rows][Vectors];
  const T* columns[Vectors];
  PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) columns[v] = right.point(first + v * kN);
  const auto step = [&]<bool First>(size_t t) HWY_ATTR {
    hn::Vec<Tag<T>> loaded[Vectors];
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) loaded[v] = hn::Load(d, columns[v] + t * right.kWidth);
    PGU_UNROLL for (size_t r = 0; r < Rows; ++r) {
      const auto factor = hn::Set(d, left.data[t * left.depth_stride + r * left.row_stride]);
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[r][v] =
          First ? hn::Mul(factor, loaded[v]) : hn::MulAdd(factor, loaded[v], sums[r][v]);
    }
  };
  // The tile fills all 16 AVX2 registers. One kept for zeros would spill a sum and halve the speed.
  if (right.depth > 0) [[likely]] {
    step.template operator()<true>(0);
  } else {
    PGU_UNROLL for (size_t r = 0; r < Rows; ++r) {
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(d);
    }
  }
  for (size_t t = 1; t < right.depth; ++t) step.template operator()<false>(t);
  PGU_UNROLL for (size_t r = 0; r < Rows; ++r) {
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      T* target = out + r * out_stride + v * kN;
      hn::StoreU(Accumulate ? hn::Add(sums[r][v], hn::LoadU(d, target)) : sums[r][v], d, target);
    }
  }
}

// Covers points [0, count) with calls of step<Vectors>(first), widest first.
template <size_t Vectors, class T, class Step>
HWY_INLINE void for_point_groups(size_t first, size_t count, const Step& step) {
  constexpr size_t kN = kLanes<T>;
  for (; first + (Vectors - 1) * kN < count; first += Vectors * kN) step.template operator()<Vectors>(first);
  if constexpr (Vectors > 1) for_point_groups<(Vectors + 1) / 2, T>(first, count, step);
}

template <class T>
HWY_INLINE void row_dot_products(const T* row, PanelsView<T> points, T* out) {
  for_point_groups<8, T>(0, points.points, [&]<size_t Vectors>(size_t first) HWY_ATTR {
    product_tile<1, Vectors, false, T>({row, 0, 1}, points, first, out + first, 0);
  });
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
