#pragma once

#include <cstdint>
#include <span>

#include "kernels/panels.h"

// Squared distances as sums of squared differences, which stay accurate far from the origin.
// Arrays with an entry for each point have room for PanelsView::padded(points) entries.
namespace pgu::kernels {

// The reference distance: a fixed order of operations, and the same bits on every CPU.
double squared_distance(const double* left, const double* right, size_t width);

// For up to 64 points from the start of a panel: out[p] = the sum, in order, of the squared differences
// between `point` and point p. Returns a bit for each that is at most `bound`, and for some of the padding.
uint64_t distances_within(const double* point, PanelsView<double> points, double bound, double* out);

// The squared distance from a point to each box, in the same bits on every CPU. A box has its least
// coordinates, and then its greatest.
void box_distances(const float* point, PanelsView<float> boxes, float* out);

// Likewise for a point that is zero but in `columns`, given the distances from zero to the boxes.
void sparse_box_distances(const float* point, std::span<const uint32_t> columns, PanelsView<float> boxes,
                          const float* from_zero, float* out);

// The first position from `at` on whose value is at most `limit`. There is none before `count` if the result
// is not below that. `values` is padded as points are.
size_t first_at_most(const float* values, size_t at, size_t count, float limit);

// The nearest of `k` centers (k by depth) to each point, the squared distance to it and to the runner-up.
// Returns the weighted sum of the former. Padding must have weight 0; `weights` may be null.
double nearest_two(PanelsView<float> points, const float* weights, const float* centers, size_t k,
                   uint32_t* labels, float* nearest, float* second);
double nearest_two(PanelsView<double> points, const double* weights, const double* centers, size_t k,
                   uint32_t* labels, double* nearest, double* second);

// Distances from an earlier call, and the centers that are new since.
template <class T>
struct KeptDistances {
  T* table;  // panels of the points, with a coordinate for each slot
  size_t depth;
  std::span<const uint32_t> slots;  // by center
  const T* moved;
  std::span<const uint32_t> moved_slots;

  KeptDistances from_point(size_t first) const {
    return {table + first * depth, depth, slots, moved, moved_slots};
  }
};

// Gives the same bits as the above. It first writes the distances to the moved centers into the table.
double nearest_two(PanelsView<float> points, const float* weights, const KeptDistances<float>& kept,
                   uint32_t* labels, float* nearest, float* second);
double nearest_two(PanelsView<double> points, const double* weights, const KeptDistances<double>& kept,
                   uint32_t* labels, double* nearest, double* second);

// out[c][p] = min(ceiling[p], squared distance from center c to point p), and
// totals[c] = sum of weights[p] * out[c][p]. Padding must have weight 0.
void capped_distances(PanelsView<float> points, const float* centers, size_t k, const float* ceiling,
                      const float* weights, float* out, size_t out_stride, double* totals);
void capped_distances(PanelsView<double> points, const double* centers, size_t k, const double* ceiling,
                      const double* weights, double* out, size_t out_stride, double* totals);

}  // namespace pgu::kernels
