#include "kernels/product.h"

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/product.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

constexpr size_t kN = kLanes<double>;

template <class T>
void all_dot_products(const T* rows, size_t count, size_t row_stride, PanelsView<T> points, T* out,
                      size_t out_stride) {
  // Rows stay in the second-level cache while the points pass by.
  const size_t band = round_up(128 * 1024 / (points.depth * sizeof(T) + 1) + 1, kTileRows);
  const size_t tiled = count / kTileRows * kTileRows;
  for (size_t start = 0; start < tiled; start += band) {
    for_point_groups<3, T>(0, points.points, [&]<size_t Vectors>(size_t first) HWY_ATTR {
      for (size_t i = start; i < std::min(start + band, tiled); i += kTileRows) {
        product_tile<kTileRows, Vectors, false, T>({rows + i * row_stride, row_stride, 1}, points, first,
                                                   out + i * out_stride + first, out_stride);
      }
    });
  }
  for (size_t i = tiled; i < count; ++i)
    row_dot_products(rows + i * row_stride, points, out + i * out_stride);
}

void float_dot_products(const float* rows, size_t count, size_t row_stride, PanelsView<float> points,
                        float* out, size_t out_stride) {
  all_dot_products(rows, count, row_stride, points, out, out_stride);
}

void double_dot_products(const double* rows, size_t count, size_t row_stride, PanelsView<double> points,
                         double* out, size_t out_stride) {
  all_dot_products(rows, count, row_stride, points, out, out_stride);
}

void offset_dot_products(const double* row, const double* origin, const Panels<double>& points,
                         double* HWY_RESTRICT offsets, double* out) {
  for (size_t j = 0; j < points.depth(); ++j) offsets[j] = row[j] - origin[j];
  row_dot_products<double>(offsets, points.view(), out);
}

void sparse_dot_products(const float* row, std::span<const uint32_t> columns, PanelsView<float> points,
                         float* out) {
  const Tag<float> d;
  for_point_groups<8, float>(0, points.points, [&]<size_t Vectors>(size_t first) HWY_ATTR {
    hn::Vec<Tag<float>> sums[Vectors];
    const float* lanes[Vectors];
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      sums[v] = hn::Zero(d);
      lanes[v] = points.point(first + v * kLanes<float>);
    }
    for (const size_t j : columns) {
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[v] =
          hn::MulAdd(hn::Set(d, row[j]), hn::Load(d, lanes[v] + j * points.kWidth), sums[v]);
    }
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[v], d, out + first + v * kLanes<float>);
  });
}

template <class T>
void pack_columns(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                  T* out) {
  const Tag<double> d;
  const hn::Rebind<T, Tag<double>> packed;
  constexpr size_t kWidth = PanelsView<T>::kWidth;
  constexpr size_t kBand = 16;
  for (size_t start = 0; start < count; start += kBand) {
    const size_t end = std::min(start + kBand, count);
    size_t j = 0;
    for (; j + kN <= width; j += kN) {
      T* column = out + j / kWidth * kWidth * count + j % kWidth;
      const auto middle = hn::LoadU(d, center + j);
      for (size_t t = start; t < end; ++t) {
        const auto value =
            hn::Mul(hn::Sub(hn::LoadU(d, rows + t * width + j), middle), hn::Set(d, scales[t]));
        if constexpr (std::is_same_v<T, float>) {
          hn::Store(hn::DemoteTo(packed, value), packed, column + t * kWidth);
        } else {
          hn::Store(value, packed, column + t * kWidth);
        }
      }
    }
    for (; j < width; ++j) {
      T* column = out + j / kWidth * kWidth * count + j % kWidth;
      for (size_t t = start; t < end; ++t)
        column[t * kWidth] = static_cast<T>((rows[t * width + j] - center[j]) * scales[t]);
    }
  }
}

void pack_floats(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                 float* out) {
  pack_columns(rows, count, width, center, scales, out);
}

void pack_doubles(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                  double* out) {
  pack_columns(rows, count, width, center, scales, out);
}

void add_float_gram(PanelsView<float> points, size_t first, size_t last, double* out) {
  const size_t stride = round_up(points.points, 8);
  const Tag<double> d;
  const hn::Rebind<float, Tag<double>> narrow;
  for_point_groups<3, float>(0, last, [&]<size_t Vectors>(size_t column) HWY_ATTR {
    constexpr size_t kColumns = Vectors * kLanes<float>;
    HWY_ALIGN float tile[kTileRows][kColumns];
    const size_t columns = std::min(kColumns, stride - column);
    for (size_t i = std::max(first, column / kTileRows * kTileRows); i < last; i += kTileRows) {
      product_tile<kTileRows, Vectors, false, float>({points.point(i), 1, points.kWidth}, points, column,
                                                     tile[0], kColumns);
      for (size_t r = 0; r < kTileRows; ++r) {
        double* sums = out + (i + r) * stride + column;
        for (size_t j = 0; j < columns; j += kN)
          hn::StoreU(hn::Add(hn::LoadU(d, sums + j), hn::PromoteTo(d, hn::Load(narrow, tile[r] + j))), d,
                     sums + j);
      }
    }
  });
}

void add_gram(PanelsView<double> points, size_t first, size_t last, double* out) {
  const size_t stride = round_up(points.points, points.kWidth);
  for_point_groups<3, double>(0, last, [&]<size_t Vectors>(size_t column) HWY_ATTR {
    for (size_t i = std::max(first, column / kTileRows * kTileRows); i < last; i += kTileRows) {
      product_tile<kTileRows, Vectors, true, double>({points.point(i), 1, points.kWidth}, points, column,
                                                     out + i * stride + column, stride);
    }
  });
}

double dot(const double* left, const double* right, size_t count) {
  const Tag<double> d;
  hn::Vec<Tag<double>> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  size_t j = 0;
  for (; j + 4 * kN <= count; j += 4 * kN) {
    PGU_UNROLL for (size_t v = 0; v < 4; ++v) {
      sums[v] = hn::MulAdd(hn::LoadU(d, left + j + v * kN), hn::LoadU(d, right + j + v * kN), sums[v]);
    }
  }
  for (; j + kN <= count; j += kN)
    sums[0] = hn::MulAdd(hn::LoadU(d, left + j), hn::LoadU(d, right + j), sums[0]);
  double sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]))));
  for (; j < count; ++j) sum += left[j] * right[j];
  return sum;
}

void add_scaled(double* HWY_RESTRICT target, const double* HWY_RESTRICT source, double factor, size_t count) {
  for (size_t j = 0; j < count; ++j) target[j] += factor * source[j];
}

double reflect_row(double* row, size_t count, const double* v, const double* w, double v_i, double w_i,
                   const double* u, double u_i, double* product) {
  const auto step = [&](auto d, size_t j, auto sum) HWY_ATTR {
    auto entry = hn::NegMulAdd(hn::Set(d, v_i), hn::LoadU(d, w + j), hn::LoadU(d, row + j));
    entry = hn::NegMulAdd(hn::Set(d, w_i), hn::LoadU(d, v + j), entry);
    hn::StoreU(entry, d, row + j);
    hn::StoreU(hn::MulAdd(hn::Set(d, u_i), entry, hn::LoadU(d, product + j)), d, product + j);
    return hn::MulAdd(entry, hn::LoadU(d, u + j), sum);
  };
  const Tag<double> d;
  const hn::CappedTag<double, 1> single;
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  auto rest = hn::Zero(single);
  size_t j = 0;
  for (; j + 2 * kN <= count; j += 2 * kN) {
    even = step(d, j, even);
    odd = step(d, j + kN, odd);
  }
  for (; j < count; ++j) rest = step(single, j, rest);
  return hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd))) + hn::GetLane(rest);
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(float_dot_products);
HWY_EXPORT(double_dot_products);
HWY_EXPORT(offset_dot_products);
HWY_EXPORT(sparse_dot_products);
HWY_EXPORT(pack_floats);
HWY_EXPORT(pack_doubles);
HWY_EXPORT(add_float_gram);
HWY_EXPORT(add_gram);
HWY_EXPORT(dot);
HWY_EXPORT(add_scaled);
HWY_EXPORT(reflect_row);

void dot_products(const float* rows, size_t count, size_t row_stride, PanelsView<float> points, float* out,
                  size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(float_dot_products)(rows, count, row_stride, points, out, out_stride);
}

void dot_products(const double* rows, size_t count, size_t row_stride, PanelsView<double> points, double* out,
                  size_t out_stride) {
  HWY_DYNAMIC_DISPATCH(double_dot_products)(rows, count, row_stride, points, out, out_stride);
}

void offset_dot_products(const double* row, const double* origin, const Panels<double>& points,
                         double* offsets, double* out) {
  HWY_DYNAMIC_DISPATCH(offset_dot_products)(row, origin, points, offsets, out);
}

void sparse_dot_products(const float* row, std::span<const uint32_t> columns, PanelsView<float> points,
                         float* out) {
  HWY_DYNAMIC_DISPATCH(sparse_dot_products)(row, columns, points, out);
}

void pack_columns(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                  Panels<double>& out) {
  out.reshape(width, count);
  HWY_DYNAMIC_DISPATCH(pack_doubles)(rows, count, width, center, scales, out.data());
}

void pack_columns(const double* rows, size_t count, size_t width, const double* center, const double* scales,
                  Panels<float>& out) {
  out.reshape(width, count);
  HWY_DYNAMIC_DISPATCH(pack_floats)(rows, count, width, center, scales, out.data());
}

void add_gram(PanelsView<float> points, size_t first, size_t last, double* out) {
  HWY_DYNAMIC_DISPATCH(add_float_gram)(points, first, last, out);
}

void add_gram(PanelsView<double> points, size_t first, size_t last, double* out) {
  HWY_DYNAMIC_DISPATCH(add_gram)(points, first, last, out);
}

double dot(const double* left, const double* right, size_t count) {
  return HWY_DYNAMIC_DISPATCH(dot)(left, right, count);
}

void add_scaled(double* target, const double* source, double factor, size_t count) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(target, source, factor, count);
}

double reflect_row(double* row, size_t count, const double* v, const double* w, double v_i, double w_i,
                   const double* u, double u_i, double* product) {
  return HWY_DYNAMIC_DISPATCH(reflect_row)(row, count, v, w, v_i, w_i, u, u_i, product);
}

}  // namespace pgu::kernels
#endif
