#pragma once

#include <cstdint>
#include <span>

#include "kernels/panels.h"

// The sums of a mixture's fit. A point has a share worth counting in few of the components.
namespace pgu::kernels {

// For each component, the points that count in it.
struct Members {
  struct OfOne {
    std::span<const uint32_t> points;  // ascending
    const double* weights;             // each point's weight times its share
  };
  OfOne operator[](size_t c) const {
    return {{points.data() + starts[c], starts[c + 1] - starts[c]}, weights.data() + starts[c]};
  }

  Array<size_t> starts;
  Array<uint32_t> points;
  Array<double> weights;
  Array<double> work;
};

// `terms` is k by PanelsView::padded(count), with a column of logarithms for each point. A term that is more
// than `reach` below the largest of its column is left out. Returns the sum over the points of their weight
// times the logarithm of their column's sum.
double find_members(const double* terms, size_t k, size_t count, const double* weights, double reach,
                    Members& members);

// `width` is a multiple of 8. With offset = rows[member] - center, these add weight * offset to `sums`.
// The first adds weight * offset^2 to `squares`, and the second sets `packed` as pack_columns would, with the
// roots of the weights.
void add_member_squares(const double* rows, size_t width, Members::OfOne members, const double* center,
                        double* sums, double* squares);
void pack_members(const double* rows, size_t width, Members::OfOne members, const double* center,
                  double* sums, Panels<double>& packed);

// Writes the positions of the values that equal `wanted`, and returns how many there are. `positions` has
// room for count + 8.
size_t find_all(const double* values, size_t count, double wanted, uint32_t* positions);

}  // namespace pgu::kernels
