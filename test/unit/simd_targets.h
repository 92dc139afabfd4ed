#pragma once

#include <gtest/gtest.h>

#include "kernels/simd.h"
#include "kernels/targets.h"

#include <hwy/targets.h>

namespace pgu::test {

// Runs `check` with the kernels of each SIMD target that was compiled and that this CPU has.
template <class Check>
void for_each_target(const Check& check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    ASSERT_STREQ(kernels::simd_name(), hwy::TargetName(target));
    check();
  }
}

}  // namespace pgu::test
