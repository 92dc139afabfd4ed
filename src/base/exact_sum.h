#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace pgu {

// Adds nonnegative doubles without rounding, so that the order of the terms cannot matter.
class ExactSum {
 public:
  void add(double term) {
    const auto bits = std::bit_cast<uint64_t>(term);
    const auto exponent = static_cast<size_t>(bits >> kFractionBits);
    const uint64_t hidden_bit = exponent == 0 ? 0 : uint64_t{1} << kFractionBits;
    const uint64_t mantissa = (bits & ((uint64_t{1} << kFractionBits) - 1)) | hidden_bit;
    const size_t position = exponent == 0 ? 1 : exponent;
    Wide carry = Wide{mantissa} << (position % 64);
    for (size_t limb = position / 64; carry != 0; ++limb, carry >>= 64) {
      carry += limbs_[limb];
      limbs_[limb] = static_cast<uint64_t>(carry);
    }
  }

  double total() const {
    size_t top = limbs_.size() - 1;
    while (top > 1 && limbs_[top] == 0) --top;
    const Wide leading = Wide{limbs_[top]} << 64 | limbs_[top - 1];
    return std::ldexp(static_cast<double>(leading), static_cast<int>(top - 1) * 64 - kUnitPosition);
  }

 private:
  __extension__ using Wide = unsigned __int128;
  static constexpr int kFractionBits = 52;
  static constexpr int kUnitPosition = 1023 + kFractionBits;

  std::array<uint64_t, 35> limbs_{};
};

}  // namespace pgu
