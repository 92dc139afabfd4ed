// The reference distance. Included once for each SIMD target.
#if defined(PGU_DISTANCE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef PGU_DISTANCE_INL
#undef PGU_DISTANCE_INL
#else
#define PGU_DISTANCE_INL
#endif

#include "kernels/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

// Sixteen running sums whatever the vector width, and no fused multiply-add: every target rounds alike.
HWY_INLINE double reference_distance(const double* left, const double* right, size_t width) {
  constexpr size_t kSums = 16;
  constexpr size_t kN = kLanes<double>;
  const Tag<double> d;
  double total = 0;
  size_t j = 0;
  if (width >= kSums) {
    hn::Vec<Tag<double>> sums[kSums / kN];
    PGU_UNROLL for (auto& sum : sums) sum = hn::Zero(d);
    for (; j + kSums <= width; j += kSums) {
      PGU_UNROLL for (size_t v = 0; v < kSums / kN; ++v) {
        const auto difference = hn::Sub(hn::LoadU(d, left + j + v * kN), hn::LoadU(d, right + j + v * kN));
        sums[v] = hn::Add(sums[v], hn::Mul(difference, difference));
      }
    }
    double lanes[kSums];
    PGU_UNROLL for (size_t v = 0; v < kSums / kN; ++v) hn::StoreU(sums[v], d, lanes + v * kN);
    PGU_UNROLL for (size_t half = kSums / 2; half > 0; half /= 2) {
      PGU_UNROLL for (size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
    }
    total = lanes[0];
  }
  for (; j < width; ++j) total += (left[j] - right[j]) * (left[j] - right[j]);
  return total;
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
