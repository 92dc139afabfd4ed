#pragma once

#include <bit>
#include <cmath>
#include <span>

#include "kernels/distance.h"
#include "neighbors/kd_tree.h"

namespace pgu {

struct Neighbor {
  uint32_t index;
  double squared;  // distance

  bool operator==(const Neighbor&) const = default;
};

// What one query is looking for. A search is a template over types that extend this one with
// add(index, squared), which is called for every point within the bound that is not skipped.
struct NeighborQuery {
  const double* point;
  double bound;  // a squared distance; add() may lower it, and ends the search by making it negative

  // True if none of the points [first, last) is of interest.
  bool skips(uint32_t /*first*/, uint32_t /*last*/) const { return false; }
};

// Exact search by kernels::squared_distance, so the answer is the same on every CPU. Narrow points are in a
// k-d tree. Wide ones are ruled out in single precision, with a bound on the error: a block at a time by its
// box, and then by matrix products. Both pass over the columns in which a row has the usual value, as a row
// of a table has in most of those of its categories.
class NeighborSearch {
 public:
  static constexpr size_t kWidestTree = KdTree::kMostColumns;

  // Reorders the points, so that near ones have near indexes.
  NeighborSearch(Matrix points, const std::function<void()>& poll);

  const Matrix& points() const { return points_; }
  size_t size() const { return points_.rows(); }
  size_t width() const { return points_.columns(); }
  // Values that came with the points, in the order that the points have now.
  template <class T>
  Array<T> reordered(const Array<T>& values) const {
    Array<T> result(size());
    for (size_t i = 0; i < size(); ++i) result[i] = values[order_[i]];
    return result;
  }
  Matrix reordered(const Matrix& rows) const;

  // How many queries are best searched together.
  size_t batch() const { return has_tree() ? 1 : 48; }
  double work_per_query() const;

  template <class Kind>
  void search(std::span<Kind> queries) const {
    if (size() == 0) return;
    if (!has_tree()) return scan(queries);
    for (Kind& query : queries) {
      if (width() == 1) {
        descend<1>(0, query);
      } else if (width() == 2) {
        descend<2>(0, query);
      } else if (width() == 3) {
        descend<3>(0, query);
      } else {
        descend<0>(0, query);
      }
    }
  }

  // Writes the `k` nearest points to each of `count` rows, nearest first, ties to the lexicographically
  // smaller. Where fewer lie within the squared distance `bound`, the rest have the index size().
  void nearest(const double* rows, size_t count, size_t k, Neighbor* out, double bound = HUGE_VAL) const;

 private:
  // Lower bounds on the distances from some queries to the blocks, and to the points of one block at a time.
  class Sieve {
   public:
    static constexpr size_t kNone = SIZE_MAX;

    Sieve(const NeighborSearch& search, size_t queries);
    void set_query(size_t query, const double* point);
    uint32_t nearest_block(size_t query) const { return nearest_blocks_[query]; }
    bool may_reach(size_t query, size_t block, double bound) const {
      return gaps_[query][block] <= bound * squared_scale_ + errors_[query] || !(errors_[query] < 1e20);
    }
    void load_block(size_t block, std::span<const uint32_t> queries);
    // For the loaded query at `slot`: the first position in the block, from `at` on, that may lie within the
    // bound, or kNone.
    size_t next(size_t slot, size_t at, double bound) const;

   private:
    std::span<const uint32_t> nonzero_columns(size_t query) const {
      return {nonzero_columns_[query], nonzero_counts_[query]};
    }

    const NeighborSearch& search_;
    double squared_scale_;
    MatrixOf<float> queries_;
    MatrixOf<uint32_t> nonzero_columns_;
    Array<size_t> nonzero_counts_;
    Array<double> norms_;
    Array<double> errors_;
    MatrixOf<float> gaps_;
    Array<uint32_t> nearest_blocks_;
    std::span<const uint32_t> loaded_;
    MatrixOf<float> loaded_queries_;
    MatrixOf<float> products_;
    size_t count_ = 0;
  };

  bool has_tree() const { return width() <= kWidestTree; }
  // A product costs twice as much alone as in a dense tile.
  bool is_sparse(size_t nonzeros) const { return 3 * nonzeros < width(); }
  void prepare_products(const std::function<void()>& poll);
  // Writes the point in single precision, and returns a little under its squared norm.
  double narrow(const double* point, float* out) const;

  // Rounds as the distance to a point in the box does, so it never exceeds that.
  template <size_t Width>
  double box_distance(uint32_t node, const double* point) const {
    const size_t columns = Width != 0 ? Width : width();
    const double* box = tree_.boxes.data() + 2 * columns * node;
    double sum = 0;
    for (size_t j = 0; j < columns; ++j) {
      const double gap = point[j] - std::min(std::max(point[j], box[j]), box[columns + j]);
      sum += gap * gap;
    }
    return sum;
  }

  template <size_t Width, class Kind>
  void search_leaf(KdTree::Node leaf, Kind& query) const {
    const auto offer = [&](uint32_t i, double squared) {
      if (squared <= query.bound && !query.skips(i, i + 1)) query.add(i, squared);
    };
    if constexpr (Width != 0) {
      for (uint32_t i = leaf.first; i < leaf.last; ++i) {
        const double* other = points_.data() + i * Width;
        double sum = 0;
        for (size_t j = 0; j < Width; ++j) sum += (query.point[j] - other[j]) * (query.point[j] - other[j]);
        offer(i, sum);
      }
    } else {
      static_assert(KdTree::leaf_points(kWidestTree) + Panels<double>::kWidth <= 64);
      const uint32_t start = leaf.first - leaf.first % Panels<double>::kWidth;
      double sums[64];
      uint64_t within = kernels::distances_within(
          query.point, across_lanes_.view().slice(start, leaf.last - start), query.bound, sums);
      within &= (uint64_t{1} << (leaf.last - start)) - (uint64_t{1} << (leaf.first - start));
      for (; within != 0; within &= within - 1)
        offer(start + std::countr_zero(within), sums[std::countr_zero(within)]);
    }
  }

  template <size_t Width, class Kind>
  void descend(uint32_t at, Kind& query) const {
    const KdTree::Node node = tree_.nodes[at];
    if (query.skips(node.first, node.last)) return;
    if (node.right == 0) return search_leaf<Width>(node, query);
    Neighbor near{at + 1, box_distance<Width>(at + 1, query.point)};
    Neighbor far{node.right, box_distance<Width>(node.right, query.point)};
    if (far.squared < near.squared) std::swap(near, far);
    if (near.squared <= query.bound) descend<Width>(near.index, query);
    if (far.squared <= query.bound) descend<Width>(far.index, query);
  }

  template <class Kind>
  void scan(std::span<Kind> queries) const {
    Sieve sieve(*this, queries.size());
    for (size_t q = 0; q < queries.size(); ++q) {
      if (queries[q].bound >= 0) sieve.set_query(q, queries[q].point);
    }
    Array<uint32_t> chosen;
    // Each query begins with its nearest block, which lowers its bound for the others.
    for (const bool nearest : {true, false}) {
      for (uint32_t block = 0; block + 1 < starts_.size(); ++block) {
        chosen.clear();
        for (uint32_t q = 0; q < queries.size(); ++q) {
          const Kind& query = queries[q];
          if ((sieve.nearest_block(q) == block) == nearest && query.bound >= 0 &&
              sieve.may_reach(q, block, query.bound) && !query.skips(starts_[block], starts_[block + 1]))
            chosen.push_back(q);
        }
        if (chosen.empty()) continue;
        sieve.load_block(block, chosen);
        for (size_t slot = 0; slot < chosen.size(); ++slot)
          scan_block(sieve, slot, starts_[block], queries[chosen[slot]]);
      }
    }
  }

  template <class Kind>
  void scan_block(const Sieve& sieve, size_t slot, uint32_t first, Kind& query) const {
    for (size_t at = 0; query.bound >= 0 && (at = sieve.next(slot, at, query.bound)) != Sieve::kNone; ++at) {
      const auto i = static_cast<uint32_t>(first + at);
      if (query.skips(i, i + 1)) continue;
      const double squared = kernels::squared_distance(query.point, points_[i], width());
      if (squared <= query.bound) query.add(i, squared);
    }
  }

  Matrix points_;
  Array<uint32_t> order_;
  KdTree tree_;
  Panels<double> across_lanes_;  // the points of a tree, past its plain widths
  Array<double> origin_;         // single precision holds (x - origin) * scale
  double scale_ = 1;
  Array<uint32_t> starts_;    // of the blocks
  Panels<float> boxes_;       // for each block, the least coordinates and then the greatest
  Array<float> origin_gaps_;  // the squared distance from the origin to each box
  Panels<float> doubled_;     // -2 * point, then a little under its squared norm
  Array<uint32_t> lanes_;     // where each block starts in doubled_, which is at a whole panel
};

}  // namespace pgu
