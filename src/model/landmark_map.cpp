#include "model/landmark_map.h"

#include <array>
#include <numeric>

#include "base/product_limits.h"
#include "kernels/product.h"

namespace pgu {
namespace {

double dot(const double* left, const double* right, size_t count) {
  return count < 16 ? std::inner_product(left, left + count, right, 0.0) : kernels::dot(left, right, count);
}

}  // namespace

void rebuilding_weights(const double* point, const Matrix& landmarks, std::span<const Neighbor> neighbors,
                        Array<double>& work, const Poll& poll) {
  // Of the Gram matrix's trace. With more neighbors than dimensions, the weights are not unique without it.
  constexpr double kRidge = 1e-3;
  const size_t count = neighbors.size();
  const size_t width = landmarks.columns();
  work.resize(count * (1 + count + width));
  double* weights = work.data();
  double* factor = weights + count;
  double* offsets = factor + count * count;
  double trace = 0;
  for (const Neighbor& neighbor : neighbors) trace += neighbor.squared;
  const double scale = trace > 1e-300 ? 1 / std::sqrt(trace) : 0;

  // Solves (Gram + ridge) * weights = 1 by Cholesky. The factor's diagonal holds reciprocals.
  for (size_t i = 0; i < count; ++i) {
    if (i >= LandmarkMap::kMostNeighbors) poll();
    double* offset = offsets + i * width;
    double* row = factor + i * count;
    for (size_t j = 0; j < width; ++j) offset[j] = (landmarks[neighbors[i].index][j] - point[j]) * scale;
    for (size_t j = 0; j < i; ++j) {
      const double* above = factor + j * count;
      row[j] = (dot(offset, offsets + j * width, width) - dot(row, above, j)) * above[j];
    }
    row[i] = 1 / std::sqrt(dot(offset, offset, width) + kRidge - dot(row, row, i));
    weights[i] = (1 - dot(row, weights, i)) * row[i];
  }
  for (size_t i = count; i-- > 0;) {
    weights[i] *= factor[i * count + i];
    for (size_t j = 0; j < i; ++j) weights[j] -= factor[i * count + j] * weights[i];
  }
  const double total = std::accumulate(weights, weights + count, 0.0);
  for (size_t i = 0; i < count; ++i) weights[i] /= total;
}

LandmarkMap::LandmarkMap(Matrix landmarks, const Matrix& coordinates, size_t neighbors, const Poll& poll)
    : search_(std::move(landmarks), poll),
      coordinates_(search_.reordered(coordinates)),
      neighbors_(std::min({neighbors, kMostNeighbors, search_.size()})) {}

const BodyKind kLandmarkMapKind(LandmarkMap::kTag, LandmarkMap::read);

std::unique_ptr<Body> LandmarkMap::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  const size_t k = in.get_count(0, kMaxClusters);
  const size_t neighbors = in.get_count(1, kMostNeighbors);
  Matrix landmarks = in.get_matrix(in.get_count(neighbors, kMaxModelBytes), encoding.width(), kMaxCoordinate);
  poll();
  const Matrix coordinates = in.get_matrix(landmarks.rows(), k, kMaxCoordinate);
  return std::make_unique<LandmarkMap>(std::move(landmarks), coordinates, neighbors, poll);
}

void LandmarkMap::write(ByteWriter& out) const {
  out.put_count(k());
  out.put_count(neighbors_);
  out.put_rows(search_.points());
  out.put_values(coordinates_);
}

void LandmarkMap::project(const double* point, double* out, Scratch& scratch) const {
  std::array<Neighbor, kMostNeighbors> found;
  search_.nearest(point, 1, neighbors_, found.data());
  if (found[neighbors_ - 1].index == search_.size()) {
    // Only a point that overflowed when it was encoded has no distances. The caller reports that.
    std::fill_n(out, k(), HUGE_VAL);
    return;
  }
  const size_t used = found[0].squared == 0 ? 1 : neighbors_;
  rebuilding_weights(point, search_.points(), {found.data(), used}, scratch.work, {});
  std::fill_n(out, k(), 0.0);
  for (size_t i = 0; i < used; ++i) {
    for (size_t c = 0; c < k(); ++c) out[c] += scratch.work[i] * coordinates_[found[i].index][c];
  }
}

}  // namespace pgu
