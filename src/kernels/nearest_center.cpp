#include "kernels/nearest_center.h"

#include <bit>
#include <cmath>
#include <limits>

#include "kernels/distance.h"
#include "kernels/product.h"
#include "kernels/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest_center.cpp"
#include <hwy/foreach_target.h>

#include "kernels/distance-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pgu::kernels::HWY_NAMESPACE {

using Tables = NearestCenter::Tables;
using Scratch = NearestCenter::Scratch;

constexpr size_t kN = kLanes<float>;
// Covers underflow in single precision.
constexpr float kLeastSlack = 1e-30F;
// A row with a larger squared norm could overflow a product.
constexpr float kLargestNorm = 1e30F;

// Writes the row in single precision and returns its squared norm.
HWY_INLINE float narrow_row(const Tables& tables, const double* HWY_RESTRICT row, float* HWY_RESTRICT out) {
  const Tag<double> d;
  const hn::Rebind<float, Tag<double>> df;
  const size_t width = tables.origin.size();
  const double* origin = tables.origin.data();
  double norm = 0;
  size_t j = 0;
  if (width >= 2 * kLanes<double>) {
    hn::Vec<Tag<double>> sums[2] = {hn::Zero(d), hn::Zero(d)};
    const auto scale = hn::Set(d, tables.scale);
    while (j + 2 * kLanes<double> <= width) {
      PGU_UNROLL for (auto& sum : sums) {
        const auto value = hn::Mul(hn::Sub(hn::LoadU(d, row + j), hn::LoadU(d, origin + j)), scale);
        sum = hn::MulAdd(value, value, sum);
        hn::StoreU(hn::DemoteTo(df, value), df, out + j);
        j += kLanes<double>;
      }
    }
    norm = hn::GetLane(hn::SumOfLanes(d, hn::Add(sums[0], sums[1])));
  }
  for (; j < width; ++j) {
    const double value = (row[j] - origin[j]) * tables.scale;
    norm += value * value;
    out[j] = static_cast<float>(value);
  }
  return static_cast<float>(norm);
}

// Compares in double precision the centers whose score does not pass `ceiling`; all of them if `scores` is
// null.
HWY_NOINLINE uint32_t decide(const Matrix& centers, const double* row, const float* scores, float ceiling) {
  const size_t width = centers.columns();
  uint32_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (uint32_t c = 0; c < centers.rows(); ++c) {
    if (scores != nullptr && scores[c] > ceiling) continue;
    const double distance = reference_distance(row, centers[c], width);
    if (distance < least ||
        (distance == least && std::lexicographical_compare(centers[c], centers[c] + width, centers[best],
                                                           centers[best] + width))) {
      best = c;
      least = distance;
    }
  }
  return best;
}

// A float with a second value in its low half. Read whole, it is the first value, a little off.
void coarse_dot_products(const float* row, PanelsView<float> pairs, float* out) {
  const Tag<float> d;
  const hn::RebindToUnsigned<Tag<float>> du;
  for_point_groups<4, float>(0, pairs.points, [&]<size_t Vectors>(size_t first) HWY_ATTR {
    hn::Vec<Tag<float>> sums[Vectors][2];
    const float* columns[Vectors];
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) {
      sums[v][0] = sums[v][1] = hn::Zero(d);
      columns[v] = pairs.point(first + v * kN);
    }
    for (size_t j = 0; j < pairs.depth; ++j) {
      const auto even = hn::Set(d, row[2 * j]);
      const auto odd = hn::Set(d, row[2 * j + 1]);
      PGU_UNROLL for (size_t v = 0; v < Vectors; ++v) {
        const auto pair = hn::Load(d, columns[v] + j * pairs.kWidth);
        sums[v][0] = hn::MulAdd(even, pair, sums[v][0]);
        sums[v][1] = hn::MulAdd(odd, hn::BitCast(d, hn::ShiftLeft<16>(hn::BitCast(du, pair))), sums[v][1]);
      }
    }
    PGU_UNROLL for (size_t v = 0; v < Vectors; ++v)
        hn::StoreU(hn::Add(sums[v][0], sums[v][1]), d, out + first + v * kN);
  });
}

// `scores` holds -2 dot(row, center) on entry, from the coarse table if `Coarse`.
template <bool Coarse = false>
HWY_INLINE uint32_t pick(const Tables& tables, const double* row, float norm, float* scores) {
  if (!(norm < kLargestNorm)) return decide(tables.centers, row, nullptr, 0);
  const Tag<float> d;
  const hn::RebindToSigned<Tag<float>> di;
  const size_t k = tables.centers.rows();
  const float* bias = tables.bias.data();
  auto lowest = hn::Set(d, std::numeric_limits<float>::infinity());
  for (size_t c = 0; c < k; c += kN) {
    const auto score = hn::Add(hn::LoadU(d, scores + c), hn::LoadU(d, bias + c));
    if constexpr (Coarse) {
      const auto error =
          hn::Mul(hn::LoadU(d, tables.coarse_errors.data() + c), hn::Set(d, std::sqrt(norm) + 1e-18F));
      hn::StoreU(hn::Sub(score, error), d, scores + c);
      lowest = hn::Min(lowest, hn::Add(score, error));
    } else {
      hn::StoreU(score, d, scores + c);
      lowest = hn::Min(lowest, score);
    }
  }
  // A score errs by at most tolerance * (norm + 2 |center|^2). The bias holds the center's part, and the best
  // center has |center|^2 <= 2 norm + 2 distance, where its squared distance is about lowest + norm.
  const auto slack = hn::Set(d, 20 * tables.tolerance * norm + kLeastSlack);
  const auto ceiling = hn::MulAdd(hn::MinOfLanes(d, lowest), hn::Set(d, 1 + 9 * tables.tolerance), slack);
  // Each candidate adds 1 above bit 16 and its index below, so one sum tells a lone candidate and names it.
  constexpr int32_t kOne = 1 << 16;
  auto tally = hn::Zero(di);
  auto entry = hn::Iota(di, kOne);
  for (size_t c = 0; c < k; c += kN, entry = hn::Add(entry, hn::Set(di, kN))) {
    const auto within = hn::RebindMask(di, hn::Le(hn::LoadU(d, scores + c), ceiling));
    tally = hn::Min(hn::Add(tally, hn::IfThenElseZero(within, entry)), hn::Set(di, 2 * kOne));
  }
  const int32_t sum = hn::GetLane(hn::SumOfLanes(di, tally));
  if (sum >= kOne && sum < 2 * kOne) return sum - kOne;
  return decide(tables.centers, row, scores, hn::GetLane(ceiling));
}

// `floats` has room for the scores, a row and one more.
uint32_t find_one(const Tables& tables, const double* row, float* floats) {
  float* narrow = floats + tables.bias.size();
  const float norm = narrow_row(tables, row, narrow);
  if (tables.coarse.points() > 0) {
    narrow[tables.origin.size()] = 0;
    coarse_dot_products(narrow, tables.coarse.view(), floats);
    return pick<true>(tables, row, norm, floats);
  }
  row_dot_products(narrow, tables.doubled.view(), floats);
  return pick(tables, row, norm, floats);
}

void find_by_products(const Tables& tables, const double* rows, size_t count, uint32_t* labels,
                      Scratch& scratch) {
  const size_t width = tables.origin.size();
  const size_t stride = tables.bias.size();
  scratch.floats.resize(count * (width + stride + 1));
  float* narrow = scratch.floats.data();
  float* scores = narrow + count * width;
  float* norms = scores + count * stride;
  for (size_t i = 0; i < count; ++i) norms[i] = narrow_row(tables, rows + i * width, narrow + i * width);
  kernels::dot_products(narrow, count, width, tables.doubled.view(), scores, stride);
  for (size_t i = 0; i < count; ++i)
    labels[i] = pick(tables, rows + i * width, norms[i], scores + i * stride);
}

void find_across_lanes(const Tables& tables, const double* rows, size_t count, uint32_t* labels,
                       Scratch& scratch) {
  constexpr size_t kWidth = Panels<float>::kWidth;
  const size_t width = tables.origin.size();
  const size_t padded = PanelsView<float>::padded(count);
  scratch.rows.reshape(count, width);
  scratch.labels.resize(padded);
  scratch.floats.resize(3 * padded + tables.bias.size() + width + 1);
  float* nearest = scratch.floats.data();
  float* second = nearest + padded;
  float* margins = second + padded;
  for (size_t first = 0; first < count; first += kWidth) {
    float* HWY_RESTRICT panel = scratch.rows.point(first);
    const double* HWY_RESTRICT source = rows + first * width;
    const size_t lanes = std::min(kWidth, count - first);
    const double scale = tables.scale;
    for (size_t j = 0; j < width; ++j, panel += kWidth, ++source) {
      const double origin = tables.origin[j];
      if (lanes == kWidth) {
        PGU_UNROLL for (size_t i = 0; i < kWidth; ++i) panel[i] =
            static_cast<float>((source[i * width] - origin) * scale);
      } else {
        for (size_t i = 0; i < lanes; ++i)
          panel[i] = static_cast<float>((source[i * width] - origin) * scale);
      }
    }
  }
  const PanelsView<float> points = scratch.rows.view();
  kernels::nearest_two(points, nullptr, tables.narrow.data(), tables.narrow.rows(), scratch.labels.data(),
                       nearest, second);

  // Narrowing moves a distance by at most 2^-24 (|row| + |center|), and |center| <= |row| + distance.
  const Tag<float> d;
  const auto tolerance = hn::Set(d, tables.tolerance);
  for (size_t first = 0; first < count; first += kN) {
    auto norm = hn::Zero(d);
    for (size_t j = 0; j < width; ++j) {
      const auto value = hn::Load(d, points.point(first) + j * kWidth);
      norm = hn::MulAdd(value, value, norm);
    }
    const auto runner_up = hn::Sqrt(hn::LoadU(d, second + first));
    const auto error = hn::MulAdd(hn::Add(hn::Sqrt(norm), runner_up), tolerance, hn::Set(d, 1e-15F));
    hn::StoreU(hn::Sub(hn::Sub(runner_up, hn::Sqrt(hn::LoadU(d, nearest + first))), error), d,
               margins + first);
  }
  for (size_t i = 0; i < count; ++i) {
    labels[i] = margins[i] > 0 ? scratch.labels[i] : find_one(tables, rows + i * width, margins + padded);
  }
}

void find_many(const Tables& tables, const double* rows, size_t count, uint32_t* labels, double* distances,
               Scratch& scratch) {
  const size_t width = tables.origin.size();
  if (tables.centers.rows() == 1) {
    std::fill_n(labels, count, 0);
  } else if (tables.narrow.rows() > 0) {
    find_across_lanes(tables, rows, count, labels, scratch);
  } else {
    const size_t batch = round_up(32768 / tables.bias.size() + 1, 8);
    for (size_t first = 0; first < count; first += batch) {
      find_by_products(tables, rows + first * width, std::min(batch, count - first), labels + first, scratch);
    }
  }
  if (distances == nullptr) return;
  for (size_t i = 0; i < count; ++i) {
    distances[i] = reference_distance(rows + i * width, tables.centers[labels[i]], width);
  }
}

}  // namespace pgu::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pgu {
namespace kernels {

HWY_EXPORT(find_one);
HWY_EXPORT(find_many);

static auto chosen_find_one() { return HWY_DYNAMIC_DISPATCH(find_one); }
static auto chosen_find_many() { return HWY_DYNAMIC_DISPATCH(find_many); }

}  // namespace kernels

NearestCenter::NearestCenter(Matrix centers) {
  constexpr size_t kMostColumnsAcrossLanes = 16;
  const size_t k = centers.rows();
  const size_t width = centers.columns();

  tables_.origin = column_medians(centers, k, 31);
  double extent = 0;
  for (size_t c = 0; c < k; ++c) {
    for (size_t j = 0; j < width; ++j) extent = std::max(extent, std::abs(centers[c][j] - tables_.origin[j]));
  }
  // Closer than this, the reference distance underflows and ties, so it must decide.
  if (extent > 1e-130 && std::isfinite(extent)) tables_.scale = std::ldexp(1.0, -std::ilogb(extent));
  tables_.tolerance = static_cast<float>(width + 8) * 0x1p-24F;

  tables_.narrow = MatrixOf<float>(0, width);
  tables_.doubled.reshape(k, width);
  tables_.bias.assign(PanelsView<float>::padded(k), std::numeric_limits<float>::infinity());
  Array<float> narrow(width);
  for (size_t c = 0; c < k; ++c) {
    double norm = 0;
    for (size_t j = 0; j < width; ++j) {
      const double value = (centers[c][j] - tables_.origin[j]) * tables_.scale;
      norm += value * value;
      narrow[j] = static_cast<float>(value);
    }
    if (width <= kMostColumnsAcrossLanes) tables_.narrow.append(narrow.data());
    for (float& value : narrow) value *= -2;
    tables_.doubled.set_point(c, narrow.data());
    tables_.bias[c] = static_cast<float>(norm * (1 - 2.0 * tables_.tolerance));
  }
  tables_.centers = std::move(centers);
  add_coarse_table();
}

// A row on its own has to read the whole table, so a large one gets a copy of half the size.
void NearestCenter::add_coarse_table() {
  constexpr size_t kCachedBytes = size_t{128} * 1024;
  const PanelsView<float> fine = tables_.doubled.view();
  if (fine.depth < 32 || tables_.doubled.bytes() <= kCachedBytes) return;
  tables_.coarse.reshape(fine.points, divide_up(fine.depth, 2));
  tables_.coarse_errors.resize(tables_.bias.size());
  for (size_t c = 0; c < fine.points; ++c) {
    double squares = 0;
    for (size_t j = 0; j < fine.depth; j += 2) {
      const float even = fine.point(c)[j * fine.kWidth];
      const float odd = j + 1 < fine.depth ? fine.point(c)[(j + 1) * fine.kWidth] : 0;
      const uint32_t low = (std::bit_cast<uint32_t>(odd) + 0x8000) >> 16;
      // Kept from zero, where the low half would make a slow denormal or a borrow.
      const uint32_t whole = std::bit_cast<uint32_t>(std::abs(even) < 1e-20F ? 1e-20F : even);
      const auto pair = std::bit_cast<float>(((whole - low + 0x8000) & 0xFFFF0000) | low);
      tables_.coarse.point(c)[j / 2 * fine.kWidth] = pair;
      squares +=
          std::pow(double{pair} - even, 2) + std::pow(double{std::bit_cast<float>(low << 16)} - odd, 2);
    }
    tables_.coarse_errors[c] = static_cast<float>(std::sqrt(squares) * 1.01);
  }
}

uint32_t NearestCenter::find(const double* row, Scratch& scratch) const {
  const size_t floats = tables_.bias.size() + tables_.origin.size() + 1;
  if (scratch.floats.size() < floats) scratch.floats.resize(floats);
  return kernels::chosen_find_one()(tables_, row, scratch.floats.data());
}

void NearestCenter::find_all(const double* rows, size_t count, uint32_t* labels, double* distances,
                             Scratch& scratch) const {
  kernels::chosen_find_many()(tables_, rows, count, labels, distances, scratch);
}

}  // namespace pgu
#endif
