#pragma once

#include <cstdint>
#include <functional>

#include "base/matrix.h"

namespace pgu {

// A k-d tree by the sliding midpoint rule (Maneewongvatana and Mount), with a tight box for each node.
struct KdTree {
  static constexpr size_t kMostColumns = 8;

  // Wider points are measured across SIMD lanes, where long leaves cost little.
  static constexpr size_t kMostPlainColumns = 3;
  static constexpr size_t leaf_points(size_t width) { return width <= kMostPlainColumns ? 24 : 56; }

  // The left child follows its parent.
  struct Node {
    uint32_t first;
    uint32_t last;
    uint32_t right;  // 0 for a leaf
  };

  Array<Node> nodes;
  Matrix boxes;  // for each node, the least coordinates and then the greatest
};

// `order` holds the rows of `points`, and is sorted as the nodes number them. There must be a point.
KdTree build_kd_tree(const Matrix& points, Array<uint32_t>& order, const std::function<void()>& poll);

}  // namespace pgu
