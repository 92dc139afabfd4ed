#include "kernels/distance.h"

#include <limits>
#include <ranges>

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/distance.cpp"
#include <hwy/foreach_target.h>

#include "kernels/distance-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

// Calls use(center, vector, distances) for `Centers` centers and the two vectors of points from `first`.
template <size_t Centers, class T, class Use>
HWY_INLINE void distance_tile(PanelsView<T> points, size_t first, const T* centers, size_t center,
                              const Use& use) {
  const Tag<T> d;
  const T* columns[2] = {points.point(first), points.point(first + kLanes<T>)};
  const T* coordinates = centers + center * points.depth;
  hn::Vec<Tag<T>> sums[Centers][2];
  PGU_UNROLL for (size_t c = 0; c < Centers; ++c) sums[c][0] = sums[c][1] = hn::Zero(d);
  for (size_t j = 0; j < points.depth; ++j) {
    const hn::Vec<Tag<T>> loaded[2] = {hn::Load(d, columns[0] + j * points.kWidth),
                                       hn::Load(d, columns[1] + j * points.kWidth)};
    PGU_UNROLL for (size_t c = 0; c < Centers; ++c) {
      const auto coordinate = hn::Set(d, coordinates[c * points.depth + j]);
      PGU_UNROLL for (size_t v = 0; v < 2; ++v) {
        const auto difference = hn::Sub(loaded[v], coordinate);
        sums[c][v] = hn::MulAdd(difference, difference, sums[c][v]);
      }
    }
  }
  PGU_UNROLL for (size_t c = 0; c < Centers; ++c) {
    PGU_UNROLL for (size_t v = 0; v < 2; ++v) use(center + c, v, sums[c][v]);
  }
}

template <class T, class Use>
HWY_INLINE void for_each_center(PanelsView<T> points, size_t first, const T* centers, size_t k,
                                const Use& use) {
  size_t center = 0;
  for (; center + 4 <= k; center += 4) distance_tile<4>(points, first, centers, center, use);
  if (k - center == 3) distance_tile<3>(points, first, centers, center, use);
  if (k - center == 2) distance_tile<2>(points, first, centers, center, use);
  if (k - center == 1) distance_tile<1>(points, first, centers, center, use);
}

template <class T, class Use>
HWY_INLINE void for_each_center(PanelsView<T> points, size_t first, const KeptDistances<T>& kept, size_t k,
                                const Use& use) {
  const Tag<T> d;
  const auto lane = [&](size_t point) {
    return kept.table + point / points.kWidth * points.kWidth * kept.depth + point % points.kWidth;
  };
  T* const table[2] = {lane(first), lane(first + kLanes<T>)};
  for_each_center(points, first, kept.moved, kept.moved_slots.size(),
                  [&](size_t moved, size_t v, auto distances) HWY_ATTR {
                    hn::Store(distances, d, table[v] + kept.moved_slots[moved] * points.kWidth);
                  });
  const T* upcoming = lane(std::min(first + 2 * kLanes<T>, points.points - 1));
  for (size_t center = 0; center < k; ++center) {
    __builtin_prefetch(upcoming + kept.slots[center] * points.kWidth);
    PGU_UNROLL for (size_t v = 0; v < 2; ++v)
        use(center, v, hn::Load(d, table[v] + kept.slots[center] * points.kWidth));
  }
}

template <class T, class Centers>
HWY_INLINE double any_nearest_two(PanelsView<T> points, const T* weights, const Centers& centers, size_t k,
                                  uint32_t* labels, T* nearest, T* second) {
  const Tag<T> d;
  // Distances are never negative, so their bits order as integers do, and more ports compare integers.
  const hn::RebindToSigned<Tag<T>> di;
  using Bits = hwy::MakeSigned<T>;
  constexpr size_t kN = kLanes<T>;
  const auto far = hn::BitCast(di, hn::Set(d, std::numeric_limits<T>::infinity()));
  auto error = hn::Zero(d);
  for (size_t first = 0; first < points.points; first += 2 * kN) {
    hn::Vec<decltype(di)> best[2] = {far, far};
    hn::Vec<decltype(di)> next[2] = {far, far};
    hn::Vec<decltype(di)> label[2] = {hn::Zero(di), hn::Zero(di)};
    for_each_center(points, first, centers, k, [&](size_t center, size_t v, auto distances) HWY_ATTR {
      const auto bits = hn::BitCast(di, distances);
      label[v] = hn::IfThenElse(hn::Lt(bits, best[v]), hn::Set(di, static_cast<Bits>(center)), label[v]);
      next[v] = hn::Min(next[v], hn::Max(best[v], bits));
      best[v] = hn::Min(best[v], bits);
    });
    PGU_UNROLL for (size_t v = 0; v < 2; ++v) {
      const size_t at = first + v * kN;
      hn::StoreU(hn::BitCast(d, best[v]), d, nearest + at);
      hn::StoreU(hn::BitCast(d, next[v]), d, second + at);
      if (weights != nullptr) error = hn::MulAdd(hn::BitCast(d, best[v]), hn::LoadU(d, weights + at), error);
      Bits wide[kN];
      hn::StoreU(label[v], di, wide);
      for (size_t lane = 0; lane < kN; ++lane) labels[at + lane] = static_cast<uint32_t>(wide[lane]);
    }
  }
  return hn::GetLane(hn::SumOfLanes(d, error));
}

template <class T>
HWY_INLINE void any_capped_distances(PanelsView<T> points, const T* centers, size_t k, const T* ceiling,
                                     const T* weights, T* out, size_t out_stride, double* totals) {
  const Tag<T> d;
  constexpr size_t kN = kLanes<T>;
  for (size_t first = 0; first < points.points; first += 2 * kN) {
    for_each_center(points, first, centers, k, [&](size_t center, size_t v, auto distances) HWY_ATTR {
      const size_t at = first + v * kN;
      hn::StoreU(hn::Min(distances, hn::LoadU(d, ceiling + at)), d, out + center * out_stride + at);
    });
  }
  for (size_t center = 0; center < k; ++center) {
    const T* capped = out + center * out_stride;
    auto even = hn::Zero(d);
    auto odd = hn::Zero(d);
    for (size_t at = 0; at < points.points; at += 2 * kN) {
      even = hn::MulAdd(hn::LoadU(d, capped + at), hn::LoadU(d, weights + at), even);
      odd = hn::MulAdd(hn::LoadU(d, capped + at + kN), hn::LoadU(d, weights + at + kN), odd);
    }
    totals[center] = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  }
}

double squared_distance(const double* left, const double* right, size_t width) {
  return reference_distance(left, right, width);
}

double float_nearest_two(PanelsView<float> points, const float* weights, const float* centers, size_t k,
                         uint32_t* labels, float* nearest, float* second) {
  return any_nearest_two(points, weights, centers, k, labels, nearest, second);
}

double double_nearest_two(PanelsView<double> points, const double* weights, const double* centers, size_t k,
                          uint32_t* labels, double* nearest, double* second) {
  return any_nearest_two(points, weights, centers, k, labels, nearest, second);
}

double float_kept_two(PanelsView<float> points, const float* weights, const KeptDistances<float>& kept,
                      uint32_t* labels, float* nearest, float* second) {
  return any_nearest_two(points, weights, kept, kept.slots.size(), labels, nearest, second);
}

double double_kept_two(PanelsView<double> points, const double* weights, const KeptDistances<double>& kept,
                       uint32_t* labels, double* nearest, double* second) {
  return any_nearest_two(points, weights, kept, kept.slots.size(), labels, nearest, second);
}

void float_capped(PanelsView<float> points, const float* centers, size_t k, const float* ceiling,
                  const float* weights, float* out, size_t out_stride, double* totals) {
  any_capped_distances(points, centers, k, ceiling, weights, out, out_stride, totals);
}

void double_capped(PanelsView<double> points, const double* centers, size_t k, const double* ceiling,
                   const double* weights, double* out, size_t out_stride, double* totals) {
  any_capped_distances(points, centers, k, ceiling, weights, out, out_stride, totals);
}

uint64_t distances_within(const double* point, PanelsView<double> points, double bound, double* out) {
  const Tag<double> d;
  constexpr size_t kN = kLanes<double>;
  constexpr size_t kVectors = PanelsView<double>::kWidth / kN;
  uint64_t within = 0;
  for (size_t first = 0; first < points.points; first += points.kWidth) {
    const double* panel = points.point(first);
    hn::Vec<Tag<double>> sums[kVectors];
    PGU_UNROLL for (auto& sum : sums) sum = hn::Zero(d);
    for (size_t j = 0; j < points.depth; ++j) {
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        const auto difference =
            hn::Sub(hn::Set(d, point[j]), hn::Load(d, panel + j * points.kWidth + v * kN));
        sums[v] = hn::Add(sums[v], hn::Mul(difference, difference));
      }
    }
    PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
      hn::StoreU(sums[v], d, out + first + v * kN);
      uint8_t bits[8];
      hn::StoreMaskBits(d, hn::Le(sums[v], hn::Set(d, bound)), bits);
      within |= uint64_t{bits[0]} << (first + v * kN);
    }
  }
  return within;
}

template <bool Sparse, class Columns>
HWY_INLINE void sum_box_gaps(const float* point, const Columns& columns, PanelsView<float> boxes,
                             const float* from_zero, float* out) {
  const Tag<float> d;
  constexpr size_t kVectors = PanelsView<float>::kStep / kLanes<float> < 4 ? 2 : 4;
  const size_t width = boxes.depth / 2;
  for (size_t first = 0; first < boxes.points; first += kVectors * kLanes<float>) {
    hn::Vec<Tag<float>> sums[kVectors];
    PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) sums[v] =
        Sparse ? hn::LoadU(d, from_zero + first + v * kLanes<float>) : hn::Zero(d);
    for (const size_t j : columns) {
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        const float* least = boxes.point(first + v * kLanes<float>) + j * boxes.kWidth;
        const auto squared_gap = [&](auto coordinate) HWY_ATTR {
          const auto gap = hn::Sub(coordinate, hn::Min(hn::Max(coordinate, hn::Load(d, least)),
                                                       hn::Load(d, least + width * boxes.kWidth)));
          return hn::Mul(gap, gap);
        };
        const auto squared = squared_gap(hn::Set(d, point[j]));
        sums[v] = hn::Add(sums[v], Sparse ? hn::Sub(squared, squared_gap(hn::Zero(d))) : squared);
      }
    }
    PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[v], d, out + first + v * kLanes<float>);
  }
}

void box_distances(const float* point, PanelsView<float> boxes, float* out) {
  sum_box_gaps<false>(point, std::views::iota(size_t{0}, boxes.depth / 2), boxes, nullptr, out);
}

void sparse_box_distances(const float* point, std::span<const uint32_t> columns, PanelsView<float> boxes,
                          const float* from_zero, float* out) {
  sum_box_gaps<true>(point, columns, boxes, from_zero, out);
}

size_t first_at_most(const float* values, size_t at, size_t count, float limit) {
  const Tag<float> d;
  constexpr size_t kN = kLanes<float>;
  for (; at % kN != 0; ++at) {
    if (values[at] <= limit) return at;
  }
  for (; at < count; at += kN) {
    const intptr_t lane = hn::FindFirstTrue(d, hn::Le(hn::LoadU(d, values + at), hn::Set(d, limit)));
    if (lane >= 0) return at + static_cast<size_t>(lane);
  }
  return at;
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(squared_distance);
HWY_EXPORT(distances_within);
HWY_EXPORT(box_distances);
HWY_EXPORT(sparse_box_distances);
HWY_EXPORT(first_at_most);
HWY_EXPORT(float_nearest_two);
HWY_EXPORT(double_nearest_two);
HWY_EXPORT(float_kept_two);
HWY_EXPORT(double_kept_two);
HWY_EXPORT(float_capped);
HWY_EXPORT(double_capped);

double squared_distance(const double* left, const double* right, size_t width) {
  return HWY_DYNAMIC_DISPATCH(squared_distance)(left, right, width);
}

uint64_t distances_within(const double* point, PanelsView<double> points, double bound, double* out) {
  return HWY_DYNAMIC_DISPATCH(distances_within)(point, points, bound, out);
}

void box_distances(const float* point, PanelsView<float> boxes, float* out) {
  HWY_DYNAMIC_DISPATCH(box_distances)(point, boxes, out);
}

void sparse_box_distances(const float* point, std::span<const uint32_t> columns, PanelsView<float> boxes,
                          const float* from_zero, float* out) {
  HWY_DYNAMIC_DISPATCH(sparse_box_distances)(point, columns, boxes, from_zero, out);
}

size_t first_at_most(const float* values, size_t at, size_t count, float limit) {
  return HWY_DYNAMIC_DISPATCH(first_at_most)(values, at, count, limit);
}

double nearest_two(PanelsView<float> points, const float* weights, const float* centers, size_t k,
                   uint32_t* labels, float* nearest, float* second) {
  return HWY_DYNAMIC_DISPATCH(float_nearest_two)(points, weights, centers, k, labels, nearest, second);
}

double nearest_two(PanelsView<double> points, const double* weights, const double* centers, size_t k,
                   uint32_t* labels, double* nearest, double* second) {
  return HWY_DYNAMIC_DISPATCH(double_nearest_two)(points, weights, centers, k, labels, nearest, second);
}

double nearest_two(PanelsView<float> points, const float* weights, const KeptDistances<float>& kept,
                   uint32_t* labels, float* nearest, float* second) {
  return HWY_DYNAMIC_DISPATCH(float_kept_two)(points, weights, kept, labels, nearest, second);
}

double nearest_two(PanelsView<double> points, const double* weights, const KeptDistances<double>& kept,
                   uint32_t* labels, double* nearest, double* second) {
  return HWY_DYNAMIC_DISPATCH(double_kept_two)(points, weights, kept, labels, nearest, second);
}

void capped_distances(PanelsView<float> points, const float* centers, size_t k, const float* ceiling,
                      const float* weights, float* out, size_t out_stride, double* totals) {
  HWY_DYNAMIC_DISPATCH(float_capped)(points, centers, k, ceiling, weights, out, out_stride, totals);
}

void capped_distances(PanelsView<double> points, const double* centers, size_t k, const double* ceiling,
                      const double* weights, double* out, size_t out_stride, double* totals) {
  HWY_DYNAMIC_DISPATCH(double_capped)(points, centers, k, ceiling, weights, out, out_stride, totals);
}

}  // namespace pgu::kernels
#endif
