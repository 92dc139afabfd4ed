#include "kernels/rows.h"

#include <bit>
#include <cstring>
#include <utility>

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

constexpr size_t kN = kLanes<double>;

// Calls step(tag, j) on full vectors and then on narrower ones. Rows are often shorter than the set-up of a
// loop that the compiler vectorizes.
template <class Step>
HWY_INLINE void for_columns(size_t width, const Step& step) {
  size_t j = 0;
  for (; j + kN <= width; j += kN) step(Tag<double>(), j);
  if constexpr (kN > 4) {
    if (j + 4 <= width) step(hn::CappedTag<double, 4>(), std::exchange(j, j + 4));
  }
  if constexpr (kN > 2) {
    if (j + 2 <= width) step(hn::CappedTag<double, 2>(), std::exchange(j, j + 2));
  }
  if (j < width) step(hn::CappedTag<double, 1>(), j);
}

void widen(const void* values, size_t count, double* out) {
  for_columns(count, [&](auto d, size_t j) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> df;
    float lanes[hn::MaxLanes(df)];
    std::memcpy(lanes, static_cast<const char*>(values) + j * sizeof(float), sizeof lanes);
    hn::StoreU(hn::PromoteTo(d, hn::LoadU(df, lanes)), d, out + j);
  });
}

void narrow(const double* values, size_t count, float* out) {
  for_columns(count, [&](auto d, size_t j) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> df;
    hn::StoreU(hn::DemoteTo(df, hn::LoadU(d, values + j)), df, out + j);
  });
}

bool fit_floats(const double* values, size_t count) {
  bool fit = true;
  for_columns(count, [&](auto d, size_t j) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> df;
    const auto value = hn::LoadU(d, values + j);
    const auto kept = hn::Eq(hn::PromoteTo(d, hn::DemoteTo(df, value)), value);
    fit &= hn::AllFalse(d, hn::AndNot(kept, hn::Eq(value, value)));
  });
  return fit;
}

void subtract_origin(const double* rows, size_t count, size_t width, const double* origin, double* out,
                     size_t out_stride) {
  for (size_t i = 0; i < count; ++i, rows += width, out += out_stride) {
    for_columns(width, [&](auto d, size_t j) HWY_ATTR {
      hn::StoreU(hn::Sub(hn::LoadU(d, rows + j), hn::LoadU(d, origin + j)), d, out + j);
    });
  }
}

void city_block_distances(const double* HWY_RESTRICT columns, size_t count, size_t width,
                          const double* HWY_RESTRICT point, double* HWY_RESTRICT out) {
  std::fill_n(out, count, 0.0);
  for (size_t j = 0; j < width; ++j, columns += count) {
    for (size_t i = 0; i < count; ++i) out[i] += std::abs(columns[i] - point[j]);
  }
}

size_t scale_plain_rows(const double* rows, size_t count, size_t width, const double* rules, double* out) {
  for (size_t i = 0; i < count; ++i, rows += width, out += width) {
    bool is_plain = true;
    for_columns(width, [&](auto d, size_t j) HWY_ATTR {
      const auto rule = [&](size_t part) HWY_ATTR { return hn::LoadU(d, rules + part * width + j); };
      const auto value = hn::LoadU(d, rows + j);
      is_plain &= hn::AllTrue(d, hn::And(hn::Ge(value, rule(0)), hn::Le(value, rule(1))));
      hn::StoreU(hn::Mul(hn::Sub(value, rule(2)), rule(3)), d, out + j);
    });
    if (!is_plain) return i;
  }
  return count;
}

bool mark_equal(const double* values, size_t count, double wanted, double mark, double* out) {
  bool found = false;
  for_columns(count, [&](auto d, size_t j) HWY_ATTR {
    const auto equal = hn::Eq(hn::LoadU(d, values + j), hn::Set(d, wanted));
    hn::StoreU(hn::IfThenElseZero(equal, hn::Set(d, mark)), d, out + j);
    found |= !hn::AllFalse(d, equal);
  });
  return found;
}

void divide(double* values, size_t count, double divisor) {
  for_columns(count, [&](auto d, size_t j) HWY_ATTR {
    hn::StoreU(hn::Div(hn::LoadU(d, values + j), hn::Set(d, divisor)), d, values + j);
  });
}

void narrow_offsets(const double* rows, size_t count, size_t width, const double* origin, double scale,
                    float* out) {
  for (size_t i = 0; i < count; ++i, rows += width, out += width) {
    for_columns(width, [&](auto d, size_t j) HWY_ATTR {
      const hn::Rebind<float, decltype(d)> df;
      const auto value =
          hn::Mul(hn::Sub(hn::LoadU(d, rows + j), hn::LoadU(d, origin + j)), hn::Set(d, scale));
      hn::StoreU(hn::DemoteTo(df, hn::Min(hn::Max(value, hn::Set(d, -1e30)), hn::Set(d, 1e30))), df, out + j);
    });
  }
}

void gather_floats(const float* rows, size_t count, size_t width, size_t stride, double* out) {
  const size_t step = stride / sizeof(float);
  for (size_t i = 0; i < count; ++i) widen(rows + i * step, width, out + i * width);
}

void gather_doubles(const double* rows, size_t count, size_t width, size_t stride, double* out) {
  const size_t step = stride / sizeof(double);
  for (size_t i = 0; i < count; ++i, rows += step, out += width) {
    for_columns(width, [&](auto d, size_t j) HWY_ATTR { hn::StoreU(hn::LoadU(d, rows + j), d, out + j); });
  }
}

double tidy_values(double* values, size_t count) {
  // As integers, magnitudes keep their order and NaN comes after infinity.
  int64_t largest = 0;
  size_t j = 0;
  if (count >= 4 * kN) {
    const Tag<double> d;
    const hn::RebindToSigned<Tag<double>> di;
    hn::Vec<decltype(di)> tops[4] = {hn::Zero(di), hn::Zero(di), hn::Zero(di), hn::Zero(di)};
    while (j + 4 * kN <= count) {
      PGU_UNROLL for (auto& top : tops) {
        const auto value = hn::Add(hn::LoadU(d, values + j), hn::Zero(d));
        hn::StoreU(value, d, values + j);
        top = hn::Max(top, hn::BitCast(di, hn::Abs(value)));
        j += kN;
      }
    }
    largest = hn::GetLane(hn::MaxOfLanes(di, hn::Max(hn::Max(tops[0], tops[1]), hn::Max(tops[2], tops[3]))));
  }
  for (; j < count; ++j) {
    const int64_t magnitude = std::bit_cast<int64_t>(values[j]) & INT64_MAX;
    if (magnitude == 0) values[j] = 0;
    largest = std::max(largest, magnitude);
  }
  return std::bit_cast<double>(largest);
}

HWY_INLINE void add_deviation(const double* row, size_t width, double weight, const double* center,
                              double* sums, double* squares) {
  for_columns(width, [&](auto d, size_t j) HWY_ATTR {
    const auto difference = hn::Sub(hn::LoadU(d, row + j), hn::LoadU(d, center + j));
    const auto weighted = hn::Mul(difference, hn::Set(d, weight));
    hn::StoreU(hn::Add(hn::LoadU(d, sums + j), weighted), d, sums + j);
    hn::StoreU(hn::MulAdd(weighted, difference, hn::LoadU(d, squares + j)), d, squares + j);
  });
}

// Squares about a light row would cancel against a heavy one's.
HWY_NOINLINE void move_reference(const double* row, size_t width, double weight, double* reference) {
  double* sums = reference + width;
  double* squares = sums + width;
  if (weight == 0) std::fill_n(sums, 2 * width, 0.0);
  for (size_t j = 0; j < width && weight > 0; ++j) {
    const double shift = reference[j] - row[j];
    squares[j] += shift * (2 * sums[j] + weight * shift);
    sums[j] += weight * shift;
  }
  std::copy_n(row, width, reference);
}

void add_by_label(const double* rows, size_t count, size_t width, const uint32_t* labels,
                  const double* weights, const double* counts, double* sums, double* totals) {
  for (size_t i = 0; i < count; ++i, rows += width) {
    double* reference = sums + size_t{labels[i]} * 3 * width;
    double* total = totals + size_t{labels[i]} * 2;
    if (HWY_UNLIKELY(weights[i] > 1024 * total[0])) move_reference(rows, width, total[0], reference);
    total[0] += weights[i];
    total[1] += counts[i];
    add_deviation(rows, width, weights[i], reference, reference + width, reference + 2 * width);
  }
}

void add_weighted_rows(const double* rows, size_t count, size_t width, const double* weights, double* sums) {
  constexpr size_t kBand = 8;
  for (size_t start = 0; start < count; start += kBand) {
    const size_t end = std::min(start + kBand, count);
    for_columns(width, [&](auto d, size_t j) HWY_ATTR {
      auto sum = hn::Zero(d);
      for (size_t i = start; i < end; ++i)
        sum = hn::MulAdd(hn::LoadU(d, rows + i * width + j), hn::Set(d, weights[i]), sum);
      hn::StoreU(hn::Add(hn::LoadU(d, sums + j), sum), d, sums + j);
    });
  }
}

void add_deviations(const double* rows, size_t count, size_t width, const double* weights,
                    const double* center, double* sums, double* squares) {
  constexpr size_t kBand = 8;
  for (size_t start = 0; start < count; start += kBand) {
    const size_t end = std::min(start + kBand, count);
    for_columns(width, [&](auto d, size_t j) HWY_ATTR {
      const auto middle = hn::LoadU(d, center + j);
      auto sum = hn::Zero(d);
      auto square = hn::Zero(d);
      for (size_t i = start; i < end; ++i) {
        const auto difference = hn::Sub(hn::LoadU(d, rows + i * width + j), middle);
        const auto weighted = hn::Mul(difference, hn::Set(d, weights[i]));
        sum = hn::Add(sum, weighted);
        square = hn::MulAdd(weighted, difference, square);
      }
      hn::StoreU(hn::Add(hn::LoadU(d, sums + j), sum), d, sums + j);
      hn::StoreU(hn::Add(hn::LoadU(d, squares + j), square), d, squares + j);
    });
  }
}

void power_sums(const double* rows, size_t count, size_t width, const double* weights, const double* origin,
                double* out) {
  for_columns(width, [&](auto d, size_t j) HWY_ATTR {
    const auto middle = hn::LoadU(d, origin + j);
    hn::Vec<decltype(d)> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (size_t i = 0; i < count; ++i) {
      const auto value = hn::LoadU(d, rows + i * width + j);
      const auto known = hn::Eq(value, value);
      const auto offset = hn::IfThenElseZero(known, hn::Sub(value, middle));
      auto term = hn::IfThenElseZero(known, hn::Set(d, weights[i]));
      PGU_UNROLL for (size_t power = 0; power < 3; ++power) {
        sums[power] = hn::Add(sums[power], term);
        term = hn::Mul(term, offset);
      }
      sums[3] = hn::Max(sums[3], hn::IfThenElseZero(known, hn::Abs(value)));
    }
    PGU_UNROLL for (size_t part = 0; part < 4; ++part) hn::StoreU(sums[part], d, out + part * width + j);
  });
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(gather_floats);
HWY_EXPORT(gather_doubles);
HWY_EXPORT(widen);
HWY_EXPORT(narrow);
HWY_EXPORT(fit_floats);
HWY_EXPORT(narrow_offsets);
HWY_EXPORT(subtract_origin);
HWY_EXPORT(scale_plain_rows);
HWY_EXPORT(mark_equal);
HWY_EXPORT(divide);
HWY_EXPORT(city_block_distances);
HWY_EXPORT(tidy_values);
HWY_EXPORT(add_by_label);
HWY_EXPORT(add_weighted_rows);
HWY_EXPORT(add_deviations);
HWY_EXPORT(power_sums);

void gather_rows(const float* rows, size_t count, size_t width, size_t stride, double* out) {
  HWY_DYNAMIC_DISPATCH(gather_floats)(rows, count, width, stride, out);
}

void gather_rows(const double* rows, size_t count, size_t width, size_t stride, double* out) {
  HWY_DYNAMIC_DISPATCH(gather_doubles)(rows, count, width, stride, out);
}

void widen(const void* values, size_t count, double* out) { HWY_DYNAMIC_DISPATCH(widen)(values, count, out); }

void narrow(const double* values, size_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(narrow)(values, count, out);
}

bool fit_floats(const double* values, size_t count) {
  return HWY_DYNAMIC_DISPATCH(fit_floats)(values, count);
}

void narrow_offsets(const double* rows, size_t count, size_t width, const double* origin, double scale,
                    float* out) {
  HWY_DYNAMIC_DISPATCH(narrow_offsets)(rows, count, width, origin, scale, out);
}

void subtract_origin(const double* rows, size_t count, size_t width, const double* origin, double* out,
                     size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(subtract_origin)(rows, count, width, origin, out, out_stride);
}

void city_block_distances(const double* columns, size_t count, size_t width, const double* point,
                          double* out) {
  HWY_DYNAMIC_DISPATCH(city_block_distances)(columns, count, width, point, out);
}

size_t scale_plain_rows(const double* rows, size_t count, size_t width, const double* rules, double* out) {
  return HWY_DYNAMIC_DISPATCH(scale_plain_rows)(rows, count, width, rules, out);
}

bool mark_equal(const double* values, size_t count, double wanted, double mark, double* out) {
  return HWY_DYNAMIC_DISPATCH(mark_equal)(values, count, wanted, mark, out);
}

void divide(double* values, size_t count, double divisor) {
  HWY_DYNAMIC_DISPATCH(divide)(values, count, divisor);
}

double tidy_values(double* values, size_t count) { return HWY_DYNAMIC_DISPATCH(tidy_values)(values, count); }

void add_by_label(const double* rows, size_t count, size_t width, const uint32_t* labels,
                  const double* weights, const double* counts, double* sums, double* totals) {
  HWY_DYNAMIC_DISPATCH(add_by_label)(rows, count, width, labels, weights, counts, sums, totals);
}

void add_weighted_rows(const double* rows, size_t count, size_t width, const double* weights, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_weighted_rows)(rows, count, width, weights, sums);
}

void add_deviations(const double* rows, size_t count, size_t width, const double* weights,
                    const double* center, double* sums, double* squares) {
  HWY_DYNAMIC_DISPATCH(add_deviations)(rows, count, width, weights, center, sums, squares);
}

void power_sums(const double* rows, size_t count, size_t width, const double* weights, const double* origin,
                double* out) {
  HWY_DYNAMIC_DISPATCH(power_sums)(rows, count, width, weights, origin, out);
}

}  // namespace pgu::kernels
#endif
