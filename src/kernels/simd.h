#pragma once

namespace pgu::kernels {

enum class SimdLimit { kBest, kAvx2, kSse4, kNone };

// Keeps the kernels from using anything wider.
void limit_simd(SimdLimit limit);
// Highway's name for the instruction set in use.
const char* simd_name();

}  // namespace pgu::kernels
