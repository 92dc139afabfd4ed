#include "kernels/map_forces.h"

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/map_forces.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {
namespace {

using Floats = hn::Vec<Tag<float>>;
using Integers = hn::RebindToSigned<Tag<float>>;

// These keep the forces finite between rows that touch. The last two are UMAP's.
constexpr float kLeastSquared = 1e-12F;
constexpr float kPushSoftening = 1e-3F;
constexpr float kLargestForce = 4;

// Within 1%, which the noise of the steps hides. The bits of a float are its logarithm but for a bulge
// between powers of two, which is close to a parabola.
HWY_INLINE Floats rough_power(Floats base, float exponent) {
  const Tag<float> d;
  const Integers di;
  constexpr float kOne = 0x1p23F;
  constexpr float kOneBits = 127 * kOne;
  const auto bulge = [&](auto bits) HWY_ATTR {
    const Floats part = hn::ConvertTo(d, hn::And(bits, hn::Set(di, 0x7fffff)));
    return hn::Mul(part, hn::NegMulAdd(part, hn::Set(d, 0.344F / kOne), hn::Set(d, 0.344F)));
  };
  const auto bits = hn::BitCast(di, base);
  const Floats logarithm = hn::Add(hn::ConvertTo(d, bits), bulge(bits));
  const Floats scaled = hn::MulAdd(logarithm, hn::Set(d, exponent), hn::Set(d, kOneBits * (1 - exponent)));
  const auto whole = hn::NearestInt(scaled);
  return hn::BitCast(d, hn::Sub(whole, hn::NearestInt(bulge(whole))));
}

// `Known` is the number of dimensions, or 0 if only `step` has it.
template <size_t Known>
void step_rows(const MapStep step, const float* HWY_RESTRICT others, const uint32_t* HWY_RESTRICT partners,
               const uint32_t* HWY_RESTRICT strangers, size_t count, float* HWY_RESTRICT moving) {
  const Tag<float> d;
  const size_t dimensions = Known != 0 ? Known : step.dimensions;
  const Floats one = hn::Set(d, 1.0F);
  const Floats twice_b = hn::Set(d, 2 * step.curve.b);
  Floats gaps[Known != 0 ? Known : kMostMapDimensions];
  Floats moved[Known != 0 ? Known : kMostMapDimensions];
  for (size_t i = 0; i < count; i += kLanes<float>) {
    // strength(squared, odds against being alike) is the force for each unit of the gap.
    const auto apply = [&](float rate, const auto& other, const auto& strength) HWY_ATTR {
      Floats squared = hn::Set(d, kLeastSquared);
      for (size_t c = 0; c < dimensions; ++c) {
        gaps[c] = hn::Sub(hn::LoadU(d, moving + c * step.stride + i), other(others + c * step.stride));
        squared = hn::MulAdd(gaps[c], gaps[c], squared);
      }
      const Floats factor =
          strength(squared, hn::Mul(hn::Set(d, step.curve.a), rough_power(squared, step.curve.b)));
      for (size_t c = 0; c < dimensions; ++c) {
        const Floats force =
            hn::Min(hn::Max(hn::Mul(factor, gaps[c]), hn::Set(d, -kLargestForce)), hn::Set(d, kLargestForce));
        moved[c] = hn::MulAdd(force, hn::Set(d, rate), moved[c]);
      }
    };
    for (size_t c = 0; c < dimensions; ++c) moved[c] = hn::LoadU(d, moving + c * step.stride + i);
    const auto partner = hn::BitCast(Integers(), hn::LoadU(hn::RebindToUnsigned<Tag<float>>(), partners + i));
    apply(
        -step.pull, [&](const float* axis) HWY_ATTR { return hn::GatherIndex(d, axis, partner); },
        [&](Floats squared, Floats odds)
            HWY_ATTR { return hn::Div(hn::Mul(twice_b, odds), hn::MulAdd(squared, odds, squared)); });
    PGU_UNROLL for (size_t p = 0; p < kPushesPerStep; ++p) {
      apply(
          step.push, [&](const float* axis) HWY_ATTR { return hn::LoadU(d, axis + strangers[p] + i); },
          [&](Floats squared, Floats odds) HWY_ATTR {
            return hn::Div(twice_b,
                           hn::Mul(hn::Add(squared, hn::Set(d, kPushSoftening)), hn::Add(one, odds)));
          });
    }
    for (size_t c = 0; c < dimensions; ++c) hn::StoreU(moved[c], d, moving + c * step.stride + i);
  }
}

}  // namespace

void map_step(const MapStep& step, const float* others, const uint32_t* partners, const uint32_t* strangers,
              size_t count, float* moving) {
  const auto rows = step.dimensions == 2 ? step_rows<2> : step.dimensions == 3 ? step_rows<3> : step_rows<0>;
  rows(step, others, partners, strangers, count, moving);
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(map_step);

void map_step(const MapStep& step, const float* others, const uint32_t* partners, const uint32_t* strangers,
              size_t count, float* moving) {
  HWY_DYNAMIC_DISPATCH(map_step)(step, others, partners, strangers, count, moving);
}

}  // namespace pgu::kernels
#endif
