#include "neighbors/kd_tree.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>

namespace pgu {
namespace {

struct Builder {
  const Matrix& points;
  Array<uint32_t>& order;
  const std::function<void()>& poll;
  KdTree tree{{}, Matrix(0, 2 * points.columns())};

  // `cell` is the part of space that the node stands for, laid out as a box is.
  void add_node(uint32_t first, uint32_t last, std::span<const double> cell) {
    const size_t width = points.columns();
    const size_t at = tree.nodes.size();
    poll();
    tree.nodes.push_back({first, last, 0});
    tree.boxes.resize_rows(at + 1);
    double* box = tree.boxes[at];
    std::fill_n(std::fill_n(box, width, HUGE_VAL), width, -HUGE_VAL);
    const std::span members(order.data() + first, last - first);
    for (const uint32_t member : members) {
      for (size_t j = 0; j < width; ++j) {
        box[j] = std::min(box[j], points[member][j]);
        box[width + j] = std::max(box[width + j], points[member][j]);
      }
    }
    if (members.size() <= KdTree::leaf_points(width)) return;

    std::array<double, 2 * KdTree::kMostColumns> part{};
    std::copy_n(at == 0 ? box : cell.data(), 2 * width, part.begin());
    const auto side = [width](const double* bounds, size_t j) { return bounds[width + j] - bounds[j]; };
    const auto axes = std::views::iota(size_t{0}, width);
    const double longest =
        side(part.data(), std::ranges::max(axes, {}, [&](size_t j) { return side(part.data(), j); }));
    // Among the cell's longest sides, the one along which the points spread most.
    const size_t axis = *std::ranges::max_element(
        axes, {}, [&](size_t j) { return side(part.data(), j) > (1 - 1e-5) * longest ? side(box, j) : -1; });
    const double cut = std::clamp((part[axis] + part[width + axis]) / 2, box[axis], box[width + axis]);
    const auto equal = std::ranges::partition(members, [&](uint32_t i) { return points[i][axis] < cut; });
    const auto above = std::ranges::partition(equal, [&](uint32_t i) { return points[i][axis] <= cut; });
    // Points on the cut go to whichever side evens the halves.
    const auto middle = static_cast<uint32_t>(
        std::clamp(first + members.size() / 2, last - equal.size(), last - above.size()));
    const double upper = std::exchange(part[width + axis], cut);
    add_node(first, middle, part);
    tree.nodes[at].right = static_cast<uint32_t>(tree.nodes.size());
    part[axis] = cut;
    part[width + axis] = upper;
    add_node(middle, last, part);
  }
};

}  // namespace

KdTree build_kd_tree(const Matrix& points, Array<uint32_t>& order, const std::function<void()>& poll) {
  Builder builder{points, order, poll};
  builder.add_node(0, static_cast<uint32_t>(points.rows()), {});
  return std::move(builder.tree);
}

}  // namespace pgu
