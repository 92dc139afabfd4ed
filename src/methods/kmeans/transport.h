#pragma once

#include <optional>
#include "rows/dataset.h"

namespace pgu {

// On each cluster's weight.
struct SizeBounds {
  double least;
  double most;
};

// The cheapest assignment of rows to fixed centers within bounds on their sizes, and the prices under which
// each row chooses its own center. It is a minimum-cost flow by successive shortest paths, on a graph whose
// nodes are the clusters and one market, which takes any weight between the bounds. Fewer than k rows end up
// split.
class Transport {
 public:
  // Starts from `prices`, and solves.
  Transport(Context& context, const PointSet& rows, const Matrix& centers, Array<double> prices,
            SizeBounds bounds);

  Array<double> prices() const;
  // A center without rows stays.
  Matrix means() const;
  double error() const;

  struct Rounded {
    Array<double> prices;  // with no row at a tie, where that can be helped
    Array<double> loads;
  };
  // Gives each split row to the center that has most of it.
  Rounded rounded() &&;

 private:
  struct Piece {
    uint32_t row;
    double weight;
    double squared;  // distance from its center
  };
  // The cheapest move of a piece from one cluster to another. Once that has left, the cost is only a lower
  // bound.
  struct Edge {
    double cost = HUGE_VAL;
    uint32_t row = 0;
    bool is_stale = false;
  };

  // The next cheapest moves along an edge, as a heap. It holds every piece that costs less than `limit`.
  struct Queue {
    size_t to;
    double limit = -HUGE_VAL;
    Array<std::pair<double, uint32_t>> moves;
  };
  // Where a row's piece is among those of its center, unless the row has been split.
  struct Whereabouts {
    uint32_t position;
    bool was_split = false;
  };

  size_t market() const { return centers_.rows(); }
  double squared(uint32_t row, size_t center) const;
  void place_rows();
  void refresh(size_t from, size_t to);
  double reduced_cost(size_t from, size_t to) const;
  std::optional<size_t> cheapest_path(size_t source);
  Array<Piece>::iterator piece_of(size_t center, uint32_t row);
  double capacity(size_t from, size_t to);
  void move(size_t from, size_t to, double weight);
  void solve();

  Context& context_;
  const PointSet& rows_;
  const Matrix& centers_;
  SizeBounds bounds_;
  Array<double> prices_;  // by node
  Array<double> excess_;  // by node
  Array<double> sold_;    // to the market, by cluster
  std::vector<Array<Piece>> pieces_;
  MatrixOf<Edge> edges_;
  std::vector<std::vector<Queue>> queues_;  // by the cluster that they leave
  Array<Whereabouts> whereabouts_;
  Array<size_t> parents_;
  double crumb_ = 0;  // a weight that is only rounding
};

}  // namespace pgu
