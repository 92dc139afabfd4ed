#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/matrix.h"

namespace pgu {

// A k-d tree that nanoflann has built, flattened and given a tight box for each node. nanoflann's own search
// cannot pass over a subtree on request, which spanning trees and flood fills need to stay near linear.
struct KdTree {
  // The left child follows its parent.
  struct Node {
    uint32_t first;
    uint32_t last;
    uint32_t right;  // 0 for a leaf
  };

  std::vector<Node> nodes;
  Matrix boxes;  // for each node, the least coordinates and then the greatest
};

// `order` receives the rows of `points` as the nodes number them. There must be a point.
KdTree build_kd_tree(const Matrix& points, std::vector<uint32_t>& order, const std::function<void()>& poll);

}  // namespace pgu
