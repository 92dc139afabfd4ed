#include "kernels/gaussian.h"

#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gaussian.cpp"
#include <hwy/foreach_target.h>

#include "kernels/product-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

// Adds the squares of whitened coordinates [row, row + Rows) to `norms`.
template <size_t Rows, size_t Vectors, class D, class Factor>
HWY_INLINE void whiten_rows(D d, const Factor& factor, size_t row, const double* offsets, hn::Vec<D>* norms) {
  constexpr size_t kN = hn::MaxLanes(D());
  hn::Vec<D> sums[Rows][Vectors];
  size_t starts[Rows];
  PGU_UNROLL for (size_t r = 0; r < Rows; ++r) starts[r] = (row + r) * (row + r + 1) / 2;
  // As in product_tile, no register is kept for zeros.
  const auto add_column = [&]<bool First = false>(size_t j, size_t from) HWY_ATTR {
    hn::Vec<D> column[Vectors];
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) column[v] =
        hn::LoadU(d, offsets + (j * Vectors + v) * kN);
    PGU_UNROLL for (size_t r = from; r < Rows; ++r) {
      const auto entry = factor(starts[r] + j);
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) sums[r][v] =
          First ? hn::Mul(entry, column[v]) : hn::MulAdd(entry, column[v], sums[r][v]);
    }
  };
  add_column.template operator()<true>(0, 0);
  for (size_t j = 1; j <= row; ++j) add_column(j, 0);
  PGU_UNROLL for (size_t r = 1; r < Rows; ++r) add_column(row + r, r);
  PGU_UNROLL for (size_t r = 0; r < Rows; ++r) {
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) norms[v] = hn::MulAdd(sums[r][v], sums[r][v], norms[v]);
  }
}

// Each lane is one pair of a point and a Gaussian. factor(i) is entry i of the whitening matrix, and
// offset(j, v) coordinate j of x - mean in vector v.
template <size_t Vectors, class D, class Factor, class Offset>
HWY_INLINE void density_tile(D d, size_t depth, bool diagonal, hn::Vec<D> log_scale, const Factor& factor,
                             const Offset& offset, double* out, double* offsets) {
  constexpr size_t kN = hn::MaxLanes(D());
  hn::Vec<D> norms[Vectors];
  PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) norms[v] = hn::Zero(d);
  if (diagonal) {
    for (size_t j = 0; j < depth; ++j) {
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) {
        const auto whitened = hn::Mul(offset(j, v), factor(j));
        norms[v] = hn::MulAdd(whitened, whitened, norms[v]);
      }
    }
  } else {
    for (size_t j = 0; j < depth; ++j) {
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v)
          hn::StoreU(offset(j, v), d, offsets + (j * Vectors + v) * kN);
    }
    size_t row = 0;
    for (; row + 4 <= depth; row += 4) whiten_rows<4, Vectors>(d, factor, row, offsets, norms);
    for (; row < depth; ++row) whiten_rows<1, Vectors>(d, factor, row, offsets, norms);
  }
  PGU_UNROLL for (size_t v = 0; v < Vectors; ++v)
      hn::StoreU(hn::MulAdd(norms[v], hn::Set(d, -0.5), log_scale), d, out + v * kN);
}

template <size_t Vectors, class D>
HWY_INLINE void points_tile(D d, PanelsView<double> points, size_t first, const Gaussian& gaussian,
                            double* out, double* scratch) {
  const double* columns[Vectors];
  PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) columns[v] = points.point(first + v * hn::MaxLanes(d));
  density_tile<Vectors>(
      d, points.depth, gaussian.diagonal, hn::Set(d, gaussian.log_scale),
      [&](size_t i) HWY_ATTR { return hn::Set(d, gaussian.whitening[i]); },
      [&](size_t j, size_t v) HWY_ATTR {
        return hn::Sub(hn::LoadU(d, columns[v] + j * points.kWidth), hn::Set(d, gaussian.mean[j]));
      },
      out + first, scratch);
}

void point_log_densities(const double* point, size_t depth, PanelsView<double> gaussians, bool diagonal,
                         double* out, double* scratch) {
  const Tag<double> d;
  for (size_t first = 0; first < gaussians.points; first += kLanes<double>) {
    const auto entry = [d, lanes = gaussians.point(first)](size_t i)
                           HWY_ATTR { return hn::Load(d, lanes + i * PanelsView<double>::kWidth); };
    density_tile<1>(
        d, depth, diagonal, entry(0), [&](size_t i) HWY_ATTR { return entry(1 + depth + i); },
        [&](size_t j, size_t) HWY_ATTR { return hn::Sub(hn::Set(d, point[j]), entry(1 + j)); }, out + first,
        scratch);
  }
}

void gaussian_log_densities(PanelsView<double> points, const Gaussian& gaussian, double* out,
                            double* scratch) {
  if (points.points == 1) {
    points_tile<1>(hn::CappedTag<double, 1>(), points, 0, gaussian, out, scratch);
    return;
  }
  constexpr size_t kVectors = std::min<size_t>(3, PanelsView<double>::kStep / kLanes<double>);
  const Gaussian local = gaussian;  // The stores cannot change a copy.
  for_point_groups<kVectors, double>(0, points.points, [&]<size_t Vectors>(size_t first) HWY_ATTR {
    points_tile<Vectors>(Tag<double>(), points, first, local, out, scratch);
  });
}

template <class D>
HWY_INLINE void normalize_columns(D d, double* terms, size_t k, size_t stride, double* log_sums) {
  auto largest = hn::LoadU(d, terms);
  for (size_t c = 1; c < k; ++c) largest = hn::Max(largest, hn::LoadU(d, terms + c * stride));
  // Below this a term cannot change a sum that is at least 1, and most terms are.
  const auto negligible = hn::Set(d, -40.0);
  auto sum = hn::Zero(d);
  for (size_t c = 0; c < k; ++c) {
    const auto relative = hn::Sub(hn::LoadU(d, terms + c * stride), largest);
    const auto counts = hn::Gt(relative, negligible);
    auto share = hn::Zero(d);
    if (!hn::AllFalse(d, counts))
      share = hn::IfThenElseZero(counts, hn::Exp(d, hn::Max(relative, negligible)));
    sum = hn::Add(sum, share);
    hn::StoreU(share, d, terms + c * stride);
  }
  const auto inverse = hn::Div(hn::Set(d, 1.0), sum);
  for (size_t c = 0; c < k; ++c)
    hn::StoreU(hn::Mul(hn::LoadU(d, terms + c * stride), inverse), d, terms + c * stride);
  hn::StoreU(hn::Add(largest, hn::Log(d, sum)), d, log_sums);
}

void normalize_logs(double* terms, size_t k, size_t count, size_t stride, double* log_sums) {
  if (stride == 1) {
    normalize_columns(hn::CappedTag<double, 1>(), terms, k, stride, log_sums);
    return;
  }
  for (size_t first = 0; first < count; first += kLanes<double>) {
    normalize_columns(Tag<double>(), terms + first, k, stride, log_sums + first);
  }
}

template <class D>
HWY_INLINE void largest_in_columns(D d, const double* terms, size_t k, size_t stride, size_t count,
                                   uint32_t* rows) {
  auto largest = hn::LoadU(d, terms);
  auto row = hn::Zero(d);
  for (size_t c = 1; c < k; ++c) {
    const auto term = hn::LoadU(d, terms + c * stride);
    const auto larger = hn::Gt(term, largest);
    largest = hn::IfThenElse(larger, term, largest);
    row = hn::IfThenElse(larger, hn::Set(d, static_cast<double>(static_cast<int64_t>(c))), row);
  }
  double lanes[hn::MaxLanes(D())];
  hn::StoreU(row, d, lanes);
  for (size_t i = 0; i < std::min(count, hn::MaxLanes(d)); ++i) rows[i] = static_cast<uint32_t>(lanes[i]);
}

void largest_terms(const double* terms, size_t k, size_t count, size_t stride, uint32_t* rows) {
  if (stride == 1) {
    largest_in_columns(hn::CappedTag<double, 1>(), terms, k, stride, 1, rows);
    return;
  }
  for (size_t first = 0; first < count; first += kLanes<double>) {
    largest_in_columns(Tag<double>(), terms + first, k, stride, count - first, rows + first);
  }
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu::kernels {

HWY_EXPORT(gaussian_log_densities);
HWY_EXPORT(point_log_densities);
HWY_EXPORT(normalize_logs);
HWY_EXPORT(largest_terms);

void gaussian_log_densities(PanelsView<double> points, const Gaussian& gaussian, double* out,
                            double* scratch) {
  HWY_DYNAMIC_DISPATCH(gaussian_log_densities)(points, gaussian, out, scratch);
}

void point_log_densities(const double* point, size_t depth, PanelsView<double> gaussians, bool diagonal,
                         double* out, double* scratch) {
  HWY_DYNAMIC_DISPATCH(point_log_densities)(point, depth, gaussians, diagonal, out, scratch);
}

void normalize_logs(double* terms, size_t k, size_t count, size_t stride, double* log_sums) {
  HWY_DYNAMIC_DISPATCH(normalize_logs)(terms, k, count, stride, log_sums);
}

void largest_terms(const double* terms, size_t k, size_t count, size_t stride, uint32_t* rows) {
  HWY_DYNAMIC_DISPATCH(largest_terms)(terms, k, count, stride, rows);
}

}  // namespace pgu::kernels
#endif
