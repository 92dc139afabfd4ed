#include "kernels/simd.h"

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace pgu::kernels::HWY_NAMESPACE {

int64_t target() { return HWY_TARGET; }

}  // namespace pgu::kernels::HWY_NAMESPACE

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(target);

void limit_simd(SimdLimit limit) {
  // Better targets have lower bits.
  const int64_t best_allowed = limit == SimdLimit::kAvx2   ? HWY_AVX2
                               : limit == SimdLimit::kSse4 ? HWY_SSE4
                               : limit == SimdLimit::kNone ? HWY_EMU128
                                                           : 1;
  hwy::DisableTargets((best_allowed - 1) & ~HWY_STATIC_TARGET);
}

const char* simd_name() { return hwy::TargetName(HWY_DYNAMIC_DISPATCH(target)()); }

}  // namespace pgu::kernels
#endif
