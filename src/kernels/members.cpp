#include "kernels/members.h"

#include <array>
#include <cmath>

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/members.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

constexpr size_t kN = kLanes<double>;
constexpr size_t kPanel = PanelsView<double>::kWidth;

// For each mask, the lanes that it has set. Highway's Compress builds its table again at each call.
constexpr auto kSetLanes = [] {
  std::array<std::array<uint32_t, kN>, 1 << kN> table{};
  for (uint32_t mask = 0; mask < table.size(); ++mask) {
    for (uint32_t lane = 0, count = 0; lane < kN; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

// Writes first + lane for each lane that is set, and then scratch up to a whole vector. Returns their number.
HWY_INLINE size_t list_lanes(hn::Mask<Tag<double>> mask, size_t first, uint32_t* positions) {
  const hn::Rebind<uint32_t, Tag<double>> du;
  uint8_t bits[8];
  hn::StoreMaskBits(Tag<double>(), mask, bits);
  hn::StoreU(hn::Add(hn::LoadU(du, kSetLanes[bits[0]].data()), hn::Set(du, static_cast<uint32_t>(first))), du,
             positions);
  return hn::CountTrue(Tag<double>(), mask);
}

// Lists the terms within `reach` of their column's largest, as their distance from it.
HWY_INLINE size_t list_terms(const double* terms, size_t k, size_t stride, const double* largest,
                             double reach, Members& members) {
  const Tag<double> d;
  uint32_t* points = members.points.data();
  double* values = members.weights.data();
  size_t listed = 0;
  for (size_t c = 0; c < k; ++c, terms += stride) {
    members.starts[c] = listed;
    for (size_t i = 0; i < stride; i += kN) {
      const auto relative = hn::Sub(hn::LoadU(d, terms + i), hn::LoadU(d, largest + i));
      listed += list_lanes(hn::Gt(relative, hn::Set(d, -reach)), i, points + listed);
    }
    for (size_t m = members.starts[c]; m < listed; ++m) values[m] = terms[points[m]] - largest[points[m]];
  }
  return members.starts[k] = listed;
}

double find_members(const double* terms, size_t k, size_t count, const double* weights, double reach,
                    Members& members) {
  const Tag<double> d;
  const size_t stride = PanelsView<double>::padded(count);
  double* largest = members.work.data();
  double* sums = largest + stride;
  std::copy_n(terms, stride, largest);
  for (size_t c = 1; c < k; ++c) {
    for (size_t i = 0; i < stride; i += kN)
      hn::StoreU(hn::Max(hn::LoadU(d, largest + i), hn::LoadU(d, terms + c * stride + i)), d, largest + i);
  }
  std::fill(largest + count, largest + stride, HUGE_VAL);
  const size_t listed = list_terms(terms, k, stride, largest, reach, members);

  const uint32_t* points = members.points.data();
  double* values = members.weights.data();
  for (size_t m = 0; m < listed; m += kN) hn::StoreU(hn::Exp(d, hn::LoadU(d, values + m)), d, values + m);
  std::fill_n(sums, stride, 0.0);
  for (size_t m = 0; m < listed; ++m) sums[points[m]] += values[m];
  for (size_t i = 0; i < count; i += kN)
    hn::StoreU(hn::Add(hn::LoadU(d, largest + i), hn::Log(d, hn::LoadU(d, sums + i))), d, largest + i);
  double total = 0;
  for (size_t i = 0; i < count; ++i) total += weights[i] * largest[i];
  for (size_t i = 0; i < count; ++i) sums[i] = weights[i] / sums[i];
  for (size_t m = 0; m < listed; ++m) values[m] *= sums[points[m]];
  return total;
}

// `out` is the squares, or else the panels.
template <bool Packs>
HWY_INLINE void add_members(const double* rows, size_t width, Members::OfOne members, const double* center,
                            double* sums, double* out) {
  const Tag<double> d;
  constexpr size_t kVectors = kPanel / kN;
  constexpr size_t kBand = 32;  // Wide rows stay in the cache while their columns are gone through.
  const size_t count = members.points.size();
  double roots[kBand];
  for (size_t start = 0; start < count; start += kBand) {
    const size_t end = std::min(start + kBand, count);
    for (size_t m = start; m < end && Packs; ++m) roots[m - start] = std::sqrt(members.weights[m]);
    for (size_t j = 0; j < width; j += kPanel) {
      hn::Vec<Tag<double>> middle[kVectors];
      hn::Vec<Tag<double>> sum[kVectors];
      hn::Vec<Tag<double>> square[kVectors];
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        middle[v] = hn::LoadU(d, center + j + v * kN);
        sum[v] = square[v] = hn::Zero(d);
      }
      for (size_t m = start; m < end; ++m) {
        const double* row = rows + members.points[m] * width + j;
        PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
          const auto offset = hn::Sub(hn::LoadU(d, row + v * kN), middle[v]);
          const auto weighted = hn::Mul(offset, hn::Set(d, members.weights[m]));
          sum[v] = hn::Add(sum[v], weighted);
          if constexpr (Packs) {
            hn::Store(hn::Mul(offset, hn::Set(d, roots[m - start])), d,
                      out + j * count + m * kPanel + v * kN);
          } else {
            square[v] = hn::MulAdd(weighted, offset, square[v]);
          }
        }
      }
      PGU_UNROLL for (size_t v = 0; v < kVectors; ++v) {
        const size_t at = j + v * kN;
        hn::StoreU(hn::Add(hn::LoadU(d, sums + at), sum[v]), d, sums + at);
        if constexpr (!Packs) hn::StoreU(hn::Add(hn::LoadU(d, out + at), square[v]), d, out + at);
      }
    }
  }
}

void add_member_squares(const double* rows, size_t width, Members::OfOne members, const double* center,
                        double* sums, double* squares) {
  add_members<false>(rows, width, members, center, sums, squares);
}

void pack_members(const double* rows, size_t width, Members::OfOne members, const double* center,
                  double* sums, double* packed) {
  add_members<true>(rows, width, members, center, sums, packed);
}

size_t find_all(const double* values, size_t count, double wanted, uint32_t* positions) {
  const Tag<double> d;
  size_t found = 0;
  size_t i = 0;
  for (; i + kN <= count; i += kN)
    found += list_lanes(hn::Eq(hn::LoadU(d, values + i), hn::Set(d, wanted)), i, positions + found);
  for (; i < count; ++i) {
    positions[found] = static_cast<uint32_t>(i);
    found += values[i] == wanted ? 1 : 0;
  }
  return found;
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(find_members);
HWY_EXPORT(add_member_squares);
HWY_EXPORT(pack_members);
HWY_EXPORT(find_all);

double find_members(const double* terms, size_t k, size_t count, const double* weights, double reach,
                    Members& members) {
  const size_t stride = PanelsView<double>::padded(count);
  members.starts.resize(k + 1);
  members.points.resize(std::max(members.points.size(), (k + 1) * stride));
  members.weights.resize(members.points.size());
  members.work.resize(2 * stride);
  return HWY_DYNAMIC_DISPATCH(find_members)(terms, k, count, weights, reach, members);
}

void add_member_squares(const double* rows, size_t width, Members::OfOne members, const double* center,
                        double* sums, double* squares) {
  HWY_DYNAMIC_DISPATCH(add_member_squares)(rows, width, members, center, sums, squares);
}

void pack_members(const double* rows, size_t width, Members::OfOne members, const double* center,
                  double* sums, Panels<double>& packed) {
  packed.reshape(width, members.points.size());
  HWY_DYNAMIC_DISPATCH(pack_members)(rows, width, members, center, sums, packed.data());
}

size_t find_all(const double* values, size_t count, double wanted, uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(find_all)(values, count, wanted, positions);
}

}  // namespace pgu::kernels
#endif
