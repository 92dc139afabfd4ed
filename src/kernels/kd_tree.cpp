#include "kernels/kd_tree.h"

#include <nanoflann.hpp>

namespace pgu {
namespace {

constexpr size_t kLeafPoints = 24;

// nanoflann has no hook for cancelling, but it reads every coordinate through here.
struct PollingPoints {
  const Matrix& points;
  const std::function<void()>& poll;
  mutable uint16_t reads = 0;

  size_t kdtree_get_point_count() const { return points.rows(); }
  double kdtree_get_pt(size_t row, size_t column) const {
    if (++reads == 0) poll();
    return points[row][column];
  }
  template <class Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};

template <class Node>
void flatten(const Node& node, const Matrix& points, const std::vector<uint32_t>& order, KdTree& tree,
             const std::function<void()>& poll) {
  const size_t width = points.columns();
  const size_t at = tree.nodes.size();
  if (at % 1024 == 0) poll();
  tree.nodes.emplace_back();
  tree.boxes.resize_rows(at + 1);
  std::fill_n(tree.boxes[at], width, HUGE_VAL);
  std::fill_n(tree.boxes[at] + width, width, -HUGE_VAL);
  const auto cover = [&](const double* least, const double* greatest) {
    double* box = tree.boxes[at];
    for (size_t j = 0; j < width; ++j) {
      box[j] = std::min(box[j], least[j]);
      box[width + j] = std::max(box[width + j], greatest[j]);
    }
  };
  if (node.child1 == nullptr) {
    const auto& range = node.node_type.lr;
    tree.nodes[at] = {static_cast<uint32_t>(range.left), static_cast<uint32_t>(range.right), 0};
    for (size_t i = range.left; i < range.right; ++i) cover(points[order[i]], points[order[i]]);
    return;
  }
  flatten(*node.child1, points, order, tree, poll);
  const size_t right = tree.nodes.size();
  flatten(*node.child2, points, order, tree, poll);
  tree.nodes[at] = {tree.nodes[at + 1].first, tree.nodes[right].last, static_cast<uint32_t>(right)};
  for (const size_t child : {at + 1, right}) cover(tree.boxes[child], tree.boxes[child] + width);
}

// nanoflann 1.5 renamed these members.
template <class Index>
auto take_root_and_order(Index& index) {
  if constexpr (requires { index.root_node_; }) {
    return std::pair(index.root_node_, std::move(index.vAcc_));
  } else {
    return std::pair(index.root_node, std::move(index.vAcc));
  }
}

}  // namespace

KdTree build_kd_tree(const Matrix& points, std::vector<uint32_t>& order, const std::function<void()>& poll) {
  using Distance = nanoflann::L2_Simple_Adaptor<double, PollingPoints>;
  const PollingPoints source{points, poll};
  nanoflann::KDTreeSingleIndexAdaptor<Distance, PollingPoints, -1, uint32_t> index(
      static_cast<int>(points.columns()), source, nanoflann::KDTreeSingleIndexAdaptorParams(kLeafPoints));
  auto [root, sorted] = take_root_and_order(index);
  order = std::move(sorted);
  KdTree tree{{}, Matrix(0, 2 * points.columns())};
  flatten(*root, points, order, tree, poll);
  return tree;
}

}  // namespace pgu
