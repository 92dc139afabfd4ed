#include "kernels/contrast.h"

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/contrast.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

template <class D>
HWY_INLINE double tanh_run(D d, double* values, const double* weights, size_t first, size_t last) {
  auto slopes = hn::Zero(d);
  for (size_t i = first; i < last; i += hn::Lanes(d)) {
    const auto tanh = hn::Tanh(d, hn::LoadU(d, values + i));
    const auto weight = hn::LoadU(d, weights + i);
    hn::StoreU(hn::Mul(tanh, weight), d, values + i);
    slopes = hn::MulAdd(hn::NegMulAdd(tanh, tanh, hn::Set(d, 1.0)), weight, slopes);
  }
  return hn::GetLane(hn::SumOfLanes(d, slopes));
}

double weighted_tanh(double* values, const double* weights, size_t count) {
  const size_t whole = count / kLanes<double> * kLanes<double>;
  return tanh_run(Tag<double>(), values, weights, 0, whole) +
         tanh_run(hn::CappedTag<double, 1>(), values, weights, whole, count);
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(weighted_tanh);

double weighted_tanh(double* values, const double* weights, size_t count) {
  return HWY_DYNAMIC_DISPATCH(weighted_tanh)(values, weights, count);
}

}  // namespace pgu::kernels
#endif
