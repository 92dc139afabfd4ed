#pragma once

// Include before any Highway header. The kernels keep vectors in arrays, which rules out the scalable
// targets, and the variants left out below add nothing that the kernels use.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

#define PGU_UNROLL _Pragma("GCC unroll 16")
