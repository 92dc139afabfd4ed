#include "methods/dbscan/core_rows.h"

#include "neighbors/core_distances.h"

namespace pgu {
namespace {

// Adds up the weight within the bound, until it is `enough`.
struct WeightQuery : NeighborQuery {
  const double* weights;
  double enough;
  double weight = 0;

  void add(uint32_t index, double /*squared*/) {
    weight += weights[index];
    if (weight >= enough) bound = -1;
  }
};

// Credits a row's weight to every point within the bound.
struct CreditQuery : NeighborQuery {
  double weight;
  double own_weight;  // for the point where it lies
  double* totals;

  void add(uint32_t index, double squared) const { totals[index] += squared == 0 ? own_weight : weight; }
};

}  // namespace

CoreRows::CoreRows(const Landmarks& sample, double squared_radius, double min_samples)
    : sample_(sample),
      squared_radius_(squared_radius),
      needed_(weight_reaching(min_samples)),
      certain_(needed_) {
  // Some ten of the estimate's standard deviations above what is needed.
  if (sample.sampled_weight() > 0)
    certain_ = std::pow(std::sqrt(needed_) + 5 * std::sqrt(sample.sampled_weight()), 2);
}

Array<double> CoreRows::count_around(const Matrix& points) const {
  sample_.context().set_phase("finding core rows");
  Array<double> counts(points.rows());
  query_each(
      sample_.context(), sample_.search(), points.rows(),
      [&](uint32_t i) {
        return WeightQuery{{points[i], squared_radius_}, sample_.weights().data(), certain_};
      },
      [&](uint32_t i, const WeightQuery& query) { counts[i] = query.weight; });
  if (sample_.sampled_weight() > 0) recount(points, counts);
  return counts;
}

// In stages, after each of which the points that have rows enough drop out.
void CoreRows::recount(const Matrix& points, Array<double>& counts) const {
  constexpr size_t kStages = 6;
  Array<uint32_t> doubtful;
  for (uint32_t i = 0; i < points.rows(); ++i) {
    if (counts[i] >= certain_) continue;
    doubtful.push_back(i);
    counts[i] = 0;
  }
  const size_t rows = sample_.data().size();
  for (size_t first = 0; first < rows && !doubtful.empty();) {
    // A sketch's sample is also judged by how far its counts pass the need.
    const size_t last =
        sample_.data().input().estimated ? rows : std::min(first + divide_up(rows, kStages), rows);
    credit_rows(points, doubtful, std::exchange(first, last), last, counts);
    std::erase_if(doubtful, [&](uint32_t i) { return is_core(counts[i]); });
  }
}

// Adds the rows [first, last) to the counts of the doubtful points.
void CoreRows::credit_rows(const Matrix& points, Array<uint32_t> doubtful, size_t first, size_t last,
                           Array<double>& counts) const {
  const Dataset& data = sample_.data();
  Context& context = data.context();
  Matrix doubtful_points(doubtful.size(), data.width());
  for (size_t i = 0; i < doubtful.size(); ++i) doubtful_points.set_row(i, points[doubtful[i]]);
  const NeighborSearch search(std::move(doubtful_points), [&] { context.poll(); });
  doubtful = search.reordered(doubtful);

  const double rows_per_weight = data.count() / data.weight();
  // A row in a sketch's sample weighs for rows that were left out, which do not lie where it does. Only
  // weight beyond that is of true repeats.
  const double most_left_out = std::max(data.sampled_rows(), 1.0);
  data.reduce(
      {.rows = last,
       .skipped = first,
       .work_per_row = search.work_per_query(),
       .partial_bytes = search.size() * sizeof(double)},
      [&] { return Array<double>(search.size()); },
      [&](Array<double>& totals, const Tile& tile) {
        std::vector<CreditQuery> queries;
        for (size_t i = 0; i < tile.count; ++i) {
          const double rows = tile.weights[i] * rows_per_weight;
          queries.push_back({{tile.points + i * data.width(), squared_radius_},
                             rows,
                             rows - (std::clamp(rows, 1.0, most_left_out) - 1),
                             totals.data()});
        }
        search.search(std::span(queries));
      },
      [&](Array<double>& totals) {
        for (size_t i = 0; i < totals.size(); ++i) {
          if (totals[i] != 0) counts[doubtful[i]] += std::exchange(totals[i], 0);
        }
      });
}

}  // namespace pgu
