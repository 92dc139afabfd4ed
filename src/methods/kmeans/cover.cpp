#include "methods/kmeans/cover.h"

#include <algorithm>

#include "base/error.h"
#include "fit/cluster_totals.h"
#include "kernels/distance.h"
#include "methods/kmeans/tuning.h"
#include "methods/kmeans/worst_rows.h"
#include "neighbors/center_search.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

// Lloyd's steps with the middle of each cluster's smallest enclosing ball in place of its mean, and with new
// centers at the farthest rows.
class Cover {
 public:
  Cover(const Dataset& data, Matrix points, Matrix centers)
      : data_(data), points_(std::move(points)), centers_(std::move(centers)) {}

  void add_points(const Matrix& points) {
    for (size_t i = 0; i < points.rows(); ++i) points_.append(points[i]);
  }

  const Matrix& grow(double squared_radius, bool may_move) {
    const auto is_wide = [&](const Ball& ball) { return ball.squared > squared_radius; };
    for (assign(); std::ranges::any_of(balls_, is_wide); assign()) {
      for (int round = 0; may_move && round < kBallRounds && std::ranges::any_of(balls_, is_wide); ++round) {
        recenter();
        assign();
      }
      std::erase_if(balls_, std::not_fn(is_wide));
      std::ranges::stable_sort(balls_, std::greater(), &Ball::squared);
      const size_t splits = may_move ? divide_up(balls_.size(), kWidePerSplit) : balls_.size();
      // No move can save a ball of twice the radius.
      for (size_t i = 0; i < balls_.size() && (i < splits || balls_[i].squared > 4 * squared_radius); ++i)
        centers_.append(points_[balls_[i].farthest]);
      require_room();
    }
    return centers_;
  }

 private:
  struct Ball {
    Array<uint32_t> members;
    uint32_t farthest = 0;
    double squared = -1;
  };

  void require_room() const {
    if (centers_.rows() > kMaxClusters) {
      throw Error(Fault::kLimit,
                  formatted("expected at most {} clusters, got more within \"max_radius\"", kMaxClusters),
                  "Raise the radius. It is in meters for haversine, and in deviations for a scaled row.");
    }
    require_storable_clusters(data_, centers_.rows());
  }

  // Drops the centers without rows.
  void assign() {
    const CenterSearch nearest(data_.context(), centers_);
    const size_t step = tile_rows_for(nearest.work_per_row(), 256);
    Array<uint32_t> labels(points_.rows());
    Array<double> squared(points_.rows());
    data_.context().parallel_for(divide_up(labels.size(), step),
                                 nearest.work_per_row() * static_cast<double>(labels.size()),
                                 [&](size_t task, size_t) {
                                   NearestCenter::Scratch scratch;
                                   const size_t first = task * step;
                                   nearest.find_all(points_[first], std::min(step, labels.size() - first),
                                                    &labels[first], &squared[first], scratch);
                                 });
    balls_.assign(centers_.rows(), {});
    for (uint32_t i = 0; i < labels.size(); ++i) {
      Ball& ball = balls_[labels[i]];
      ball.members.push_back(i);
      if (squared[i] > ball.squared) std::tie(ball.farthest, ball.squared) = std::pair(i, squared[i]);
    }
    centers_.resize_rows(0);
    for (size_t c = 0; c < balls_.size(); ++c) {
      if (!balls_[c].members.empty()) centers_.append(nearest.centers()[c]);
    }
    std::erase_if(balls_, [](const Ball& ball) { return ball.members.empty(); });
  }

  // Ever shorter steps toward the farthest row (Badoiu and Clarkson, 2003).
  void recenter() {
    const size_t width = points_.columns();
    data_.context().parallel_for(
        balls_.size(), static_cast<double>(kBallSteps * (points_.size() + 8 * points_.rows())),
        [&](size_t c, size_t) {
          Ball& ball = balls_[c];
          Array<double> center(centers_[c], centers_[c] + width);
          uint32_t farthest = ball.farthest;
          for (int step = 0; step < kBallSteps && ball.squared > 0; ++step) {
            data_.context().poll();
            const double share = 1.0 / (4 + 2 * step);
            for (size_t j = 0; j < width; ++j) center[j] += share * (points_[farthest][j] - center[j]);
            if (!data_.encoding().project_center(center.data())) return;
            double widest = -1;
            for (const uint32_t member : ball.members) {
              if (const double squared = kernels::squared_distance(points_[member], center.data(), width);
                  squared > widest)
                std::tie(farthest, widest) = std::pair(member, squared);
            }
            if (widest >= ball.squared) continue;
            ball.squared = widest;
            centers_.set_row(c, center.data());
          }
        });
  }

  const Dataset& data_;
  Matrix points_;
  Matrix centers_;
  std::vector<Ball> balls_;
};

}  // namespace

Matrix cover_rows(const Dataset& data, Matrix centers, double radius) {
  Dataset scored = data;
  scored.fill_as_scored();
  // The margin covers the rounding on the way back to the metric's unit.
  const double squared_radius = data.encoding().squared_distance(radius) * (1 - 1e-12);
  const size_t rows = std::min(2 * kLeastSearchRows, kSampleValues / 4 / data.width());
  data.context().set_phase("covering the rows");
  Cover cover(data, draw_sample(scored, rows).points, std::move(centers));
  if (rows >= data.size()) return cover.grow(squared_radius, true);
  for (int round = 1;; ++round) {
    const Matrix& found = cover.grow(squared_radius * kSampleRadius * kSampleRadius, round <= kMovingRounds);
    data.context().set_pass("covering the rows", round);
    const Matrix outside = worst_rows(scored, found, rows, squared_radius);
    if (outside.rows() == 0) return found;
    cover.add_points(outside);
  }
}

}  // namespace pgu
