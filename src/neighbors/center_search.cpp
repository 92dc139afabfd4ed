#include "neighbors/center_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "kernels/distance.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "linalg/leading_directions.h"

namespace pgu {
namespace {

// With fewer or narrower centers, projecting a point costs as much as it saves.
constexpr size_t kLeastCenters = 256;
constexpr size_t kLeastWidth = 192;
// With the two further entries, a whole number of panels.
constexpr size_t kMostDepth = 126;
// The directions need only be roughly right.
constexpr size_t kPilotCenters = 512;
constexpr size_t kPilotValues = 600000;
// Of the centers' variance. With less, the bounds rule out too little.
constexpr double kLeastCaptured = 0.7;
// Measuring one candidate in full costs about as much as this many centers do in a matrix product.
constexpr size_t kCentersPerCandidate = 16;
// Longer offsets could overflow a product.
constexpr float kLargestNorm = 1e20F;
constexpr size_t kLanes = 32;

}  // namespace

CenterSearch::CenterSearch(Context& context, Matrix centers) : plain_(std::move(centers)) {
  const Matrix& all = plain_.centers();
  if (all.rows() < kLeastCenters || all.columns() < kLeastWidth) return;
  find_directions(context);
  if (!projects()) return;
  constexpr size_t kBatch = PanelsView<float>::kStep;
  table_.reshape(all.rows(), depth_ + 2);
  context.parallel_for(divide_up(all.rows(), kBatch), static_cast<double>(all.size() * depth_),
                       [&](size_t task, size_t) {
                         const size_t count = std::min(kBatch, all.rows() - task * kBatch);
                         Array<float> offsets(count * all.columns());
                         MatrixOf<float> rows(count, stride());
                         project(all[task * kBatch], count, offsets.data(), rows.data());
                         for (size_t i = 0; i < count; ++i) {
                           for (size_t j = 0; j <= depth_; ++j) rows[i][j] *= -2;
                           table_.set_point(task * kBatch + i, rows[i]);
                         }
                       });
}

void CenterSearch::find_directions(Context& context) {
  const size_t width = centers().columns();
  const size_t depth = std::min(round_up(std::min(width / 6, centers().rows() / 8), 16) - 2, kMostDepth);
  Matrix pilot(std::min(centers().rows(), std::clamp(kPilotValues / width, 2 * depth, kPilotCenters)), width);
  origin_.resize(width);
  for (size_t i = 0; i < pilot.rows(); ++i) {
    pilot.set_row(i, centers()[i * centers().rows() / pilot.rows()]);
    kernels::add_scaled(origin_.data(), pilot[i], 1 / static_cast<double>(pilot.rows()), width);
  }
  double farthest = 0;
  for (size_t c = 0; c < centers().rows(); ++c)
    farthest = std::max(farthest, kernels::squared_distance(centers()[c], origin_.data(), width));
  if (!(farthest > 1e-250)) return;
  scale_ = 1 / std::sqrt(farthest);
  kernels::subtract_origin(pilot.data(), pilot.rows(), width, origin_.data(), pilot.data(), width);
  kernels::divide(pilot.data(), pilot.size(), std::sqrt(farthest));
  const LeadingDirections found = leading_directions(context, pilot, depth, 1, 0);
  if (!(found.captured >= kLeastCaptured * kernels::dot(pilot.data(), pilot.data(), pilot.size()))) return;
  depth_ = depth;
  directions_ = Panels<float>::of_rows(found.basis.data(), found.basis.rows(), found.basis.columns());
  // Each coordinate errs by less than (width + 8) 2^-24 of the offset's length.
  tolerance_ = 4 * std::sqrt(static_cast<float>(depth)) * static_cast<float>(width + 8) * 0x1p-24F;
}

void CenterSearch::project(const double* rows, size_t count, float* offsets, float* out) const {
  const size_t width = origin_.size();
  kernels::narrow_offsets(rows, count, width, origin_.data(), scale_, offsets);
  kernels::dot_products(offsets, count, width, directions_.view(), out, stride());
  for (size_t i = 0; i < count; ++i, out += stride()) {
    const double norm =
        std::min<double>(kernels::squared_distance(rows + i * width, origin_.data(), width) * scale_ * scale_,
                         2 * kLargestNorm);
    if (norm > kLargestNorm) std::fill_n(out, depth_, 0.0F);
    const double kept = std::transform_reduce(out, out + depth_, out, 0.0);
    out[depth_] = static_cast<float>(std::sqrt(std::max(norm - kept, 0.0) + tolerance_ * norm));
    // The constant covers underflow.
    out[depth_ + 1] = static_cast<float>((1 - tolerance_) * norm - 1e-30);
  }
}

uint32_t CenterSearch::decide(const double* row, float norm, const float* bounds, double& least) const {
  if (!(norm < kLargestNorm / 2)) return kUndecided;
  const size_t k = centers().rows();
  // Loops over whole groups of lanes, so that they are vectorized.
  std::array<float, kLanes> lowest{};
  std::copy_n(bounds, kLanes, lowest.begin());
  for (size_t first = kLanes; first < k; first += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) lowest[lane] = std::min(lowest[lane], bounds[first + lane]);
  }
  auto best = static_cast<uint32_t>(std::ranges::min_element(lowest) - lowest.begin());
  for (const float wanted = lowest[best]; bounds[best] != wanted;) best += kLanes;
  const uint32_t guess = best;
  least = kernels::squared_distance(row, centers()[best], origin_.size());
  size_t allowed = k / kCentersPerCandidate;
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const double limit = least * scale_ * scale_ - norm;
    for (uint32_t c = lane; c < k && lowest[lane] <= limit; c += kLanes) {
      if (bounds[c] > limit || c == guess) continue;
      const double squared = kernels::squared_distance(row, centers()[c], origin_.size());
      if (squared == least || allowed-- == 0) return kUndecided;
      if (squared < least) best = c;
      least = std::min(least, squared);
    }
  }
  return best;
}

void CenterSearch::find_all(const double* rows, size_t count, uint32_t* labels, double* distances,
                            NearestCenter::Scratch& scratch) const {
  if (!projects()) return plain_.find_all(rows, count, labels, distances, scratch);
  const size_t width = origin_.size();
  const size_t k = centers().rows();
  const size_t padded = round_up(k, kLanes);
  const size_t batch = std::min<size_t>(count, 32);
  scratch.floats.resize(std::max(scratch.floats.size(), batch * (width + stride() + padded)));
  float* projected = scratch.floats.data() + batch * width;
  float* bounds = projected + batch * stride();
  Matrix undecided(0, width);
  for (size_t first = 0; first < count; first += batch) {
    const size_t taken = std::min(batch, count - first);
    project(rows + first * width, taken, scratch.floats.data(), projected);
    std::array<float, 32> norms{};
    for (size_t i = 0; i < taken; ++i) norms[i] = std::exchange(projected[i * stride() + depth_ + 1], 1);
    kernels::dot_products(projected, taken, stride(), table_.view(), bounds, padded);
    for (size_t i = 0; i < taken; ++i) {
      std::fill(bounds + i * padded + k, bounds + (i + 1) * padded, HUGE_VALF);
      double least = 0;
      labels[first + i] = decide(rows + (first + i) * width, norms[i], bounds + i * padded, least);
      if (labels[first + i] == kUndecided) undecided.append(rows + (first + i) * width);
      if (distances != nullptr) distances[first + i] = least;
    }
  }
  if (undecided.rows() == 0) return;
  Array<uint32_t> found(undecided.rows());
  Array<double> squared(undecided.rows());
  plain_.find_all(undecided.data(), undecided.rows(), found.data(), squared.data(), scratch);
  for (size_t i = 0, next = 0; i < count; ++i) {
    if (labels[i] != kUndecided) continue;
    if (distances != nullptr) distances[i] = squared[next];
    labels[i] = found[next++];
  }
}

}  // namespace pgu
