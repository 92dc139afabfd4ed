#pragma once

#include <cstddef>
#include <cstdint>

namespace pgu {

// The SplitMix64 finalizer.
inline uint64_t mix_bits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

// Strictly between 0 and 1.
inline double to_unit_interval(uint64_t bits) {
  return (static_cast<double>(static_cast<int64_t>(bits >> 12)) + 0.5) * 0x1p-52;
}

// The distributions of <random> differ between standard libraries, and a model must not.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(mix_bits(seed)) {}

  uint64_t bits() { return mix_bits(state_ += kStep); }
  double uniform() { return to_unit_interval(bits()); }
  double symmetric() { return 2 * uniform() - 1; }
  size_t below(size_t bound) { return bits() % bound; }
  // The draw at a position, for threads that share a sequence without sharing its state.
  double uniform_at(uint64_t position) const { return to_unit_interval(mix_bits(state_ + position * kStep)); }

 private:
  static constexpr uint64_t kStep = 0x9e3779b97f4a7c15ULL;
  uint64_t state_;
};

}  // namespace pgu
