#include "methods/umap/atlas.h"

#include <array>

#include "kernels/codes.h"
#include "methods/umap/tuning.h"
#include "neighbors/bands.h"
#include "neighbors/fuzzy_graph.h"

namespace pgu {

using namespace umap_tuning;

// Finds the rows nearest to a point, in the cells nearest to it.
class Atlas::Search {
 public:
  Search(const Atlas& atlas, const float* point, float length)
      : index_(atlas.index_), point_(point), projection_error_(atlas.frame_.projection_error() * length) {
    const Array<uint32_t> cells = first_rows(index_.cells.size());
    Array<float> squared(cells.size());
    kernels::add_squared_distances(point, index_.centers.data(), index_.depth(), cells.data(), cells.size(),
                                   squared.data());
    Array<std::pair<float, uint32_t>> waiting(cells.size());
    for (const uint32_t cell : cells) waiting[cell] = {squared[cell], cell};
    std::ranges::make_heap(waiting, std::greater());
    for (size_t scanned = 0; scanned < kScannedRows && !waiting.empty() && !is_own_row();
         waiting.pop_back()) {
      std::ranges::pop_heap(waiting, std::greater());
      scanned += scan(waiting.back().second);
    }
  }

  // Whether the point is a row of the map, as far as its code can tell.
  bool is_own_row() const { return own_squared_ < HUGE_VALF; }
  uint32_t own_position() const { return own_position_; }
  std::span<const uint32_t> positions() const { return {positions_.data(), count_}; }
  std::span<float> squared() { return {squared_.data(), count_}; }

 private:
  size_t scan(uint32_t number) {
    const CellIndex::Cell& cell = index_.cells[number];
    if (cell.count == 0) return 0;
    const size_t depth = index_.depth();
    std::array<float, kMostDepth> offset;
    std::array<int16_t, kMostDepth> whole;
    for (size_t j = 0; j < depth; ++j) offset[j] = point_[j] - index_.centers[number][j];
    const kernels::Rounding query = kernels::round_to_whole(offset.data(), depth, INT16_MAX, whole.data());
    std::array<const int16_t*, kernels::kCodeQueries> queries;
    queries.fill(whole.data());
    products_.resize(round_up(cell.count, kernels::kCodePanel));
    kernels::code_products(queries.data(), &index_.codes[cell.codes], &index_.scales[cell.first], cell.count,
                           depth, products_.data(), 0);
    // Each coordinate of a code is off by at most half its scale.
    const float error_per_scale = std::sqrt(static_cast<float>(depth)) / 2;
    for (uint32_t i = 0; i < cell.count; ++i) {
      const uint32_t at = cell.first + i;
      const float squared = std::max(query.squared + index_.terms[at] - 2 * query.scale * products_[i], 0.0F);
      offer(at, squared);
      const float between_codes = squared - index_.biases[at];
      const float error = error_per_scale * index_.scales[at] + projection_error_;
      if (between_codes <= error * error && between_codes < own_squared_) {
        own_squared_ = between_codes;
        own_position_ = at;
      }
    }
    return cell.count;
  }

  void offer(uint32_t position, float squared) {
    if (count_ == kPlacingNeighbors && squared >= squared_.back()) return;
    count_ = std::min(count_ + 1, kPlacingNeighbors);
    size_t at = count_ - 1;
    for (; at > 0 && squared < squared_[at - 1]; --at) {
      squared_[at] = squared_[at - 1];
      positions_[at] = positions_[at - 1];
    }
    squared_[at] = squared;
    positions_[at] = position;
  }

  const CellIndex& index_;
  const float* point_;
  float projection_error_;
  Array<float> products_;
  std::array<uint32_t, kPlacingNeighbors> positions_{};
  std::array<float, kPlacingNeighbors> squared_{};
  size_t count_ = 0;
  uint32_t own_position_ = 0;
  float own_squared_ = HUGE_VALF;
};

void Atlas::project(const double* point, double* out, Scratch& /*scratch*/) const {
  const Frame::Projected projected = frame_.project(point, 1);
  if (!std::isfinite(projected.squared_lengths[0])) {
    // The point overflowed when it was encoded. The caller reports that.
    std::fill_n(out, k(), HUGE_VAL);
    return;
  }
  Search search(*this, projected.points[0], std::sqrt(projected.squared_lengths[0]));
  if (search.is_own_row()) {
    std::copy_n(places_[search.own_position()], k(), out);
    return;
  }
  to_memberships(search.squared(), metric_);
  settle(search.positions(), search.squared(), out);
}

// The mean of neighbors in different clusters would lie in the void between them. So this starts at the
// neighbor with the most weight around it, and shifts to the mean of those nearby.
void Atlas::settle(std::span<const uint32_t> neighbors, std::span<const float> weights, double* out) const {
  std::array<double, kMostDimensions> sums;
  const auto weigh_around = [&](const auto* place) {
    std::fill_n(sums.begin(), k(), 0.0);
    double total = 0;
    for (size_t i = 0; i < neighbors.size(); ++i) {
      const float* other = places_[neighbors[i]];
      double squared = 0;
      for (size_t c = 0; c < k(); ++c) squared += (place[c] - other[c]) * (place[c] - other[c]);
      const double weight = weights[i] / (1 + squared / (kPlacingReach * kPlacingReach));
      total += weight;
      for (size_t c = 0; c < k(); ++c) sums[c] += weight * other[c];
    }
    return total;
  };
  const uint32_t densest =
      std::ranges::max(neighbors, {}, [&](uint32_t at) { return weigh_around(places_[at]); });
  std::copy_n(places_[densest], k(), out);
  for (int step = 0; step < kPlacingSteps; ++step) {
    const double total = weigh_around(out);
    for (size_t c = 0; c < k(); ++c) out[c] = sums[c] / total;
  }
}

}  // namespace pgu
