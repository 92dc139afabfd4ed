#pragma once

#include <optional>

#include "data/encoding.h"
#include "data/row_store.h"

namespace pgu {

// Consecutive distinct rows, in canonical order.
struct Tile {
  size_t first;
  size_t count;
  const double* points;  // count by Dataset::width()
  const double* raw;
  const double* weights;
  const double* counts;
};

// Points in memory. The weights of a sample stand for the whole dataset.
struct PointSet {
  Matrix points;
  std::vector<double> weights;
  bool complete = false;  // every distinct row, in canonical order
  Reservation memory;

  size_t size() const { return weights.size(); }
  size_t width() const { return points.columns(); }
};

// Dataset::reduce for points in memory, which have no raw rows.
template <class Make, class Visit, class Merge>
void reduce_points(Context& context, const PointSet& set, const Pass& pass, const Make& make,
                   const Visit& visit, const Merge& merge) {
  constexpr size_t kMostTasks = 8;
  const size_t task_rows =
      round_up(std::max<size_t>(divide_up(set.size(), kMostTasks), 1024), pass.tile_rows);
  const size_t tasks = divide_up(set.size(), task_rows);
  const size_t slots =
      context.threads() == 1
          ? 1
          : std::clamp<size_t>(context.pool().available() / 2 / (pass.partial_bytes + 1), 1, tasks);
  const Reservation memory =
      context.reserve(static_cast<double>(slots * pass.partial_bytes), "a pass over the rows");
  std::vector<decltype(make())> partials;
  while (partials.size() < slots) partials.push_back(make());
  for (size_t wave = 0; wave < tasks; wave += slots) {
    const size_t count = std::min(slots, tasks - wave);
    context.parallel_for(
        count, static_cast<double>(set.size()) * pass.work_per_row, [&](size_t slot, size_t) {
          const size_t end = std::min((wave + slot + 1) * task_rows, set.size());
          for (size_t first = (wave + slot) * task_rows; first < end; first += pass.tile_rows) {
            context.poll();
            visit(partials[slot], Tile{first, std::min(pass.tile_rows, end - first), set.points[first],
                                       nullptr, &set.weights[first], nullptr});
          }
        });
    for (size_t slot = 0; slot < count; ++slot) merge(partials[slot]);
  }
}

// The rows of one group as points: what a fit that keeps its rows works on.
class Dataset {
 public:
  // `store` must be sorted. Slots that it has beyond the layout's pass through as the last coordinates.
  Dataset(Context& context, const Census& census, const RowStore& store);

  Context& context() const { return context_; }
  const Census& census() const { return census_; }
  const Encoding& encoding() const { return encoding_; }
  size_t size() const { return store_.rows(); }
  size_t width() const { return encoding_.width() + extra_slots(); }
  double weight() const { return store_.weight(); }
  double count() const { return effective_count(weight(), census_.rows); }
  // The most rows that one row of a sketch's sample stands for, or 0.
  double sampled_rows() const { return census_.sampled_weight * (count() / weight()); }
  // How many rows there are to tell structure from chance.
  double evidence() const { return count() / std::max(sampled_rows(), 1.0); }
  // No row is much heavier than the others.
  bool evenly_weighted() const {
    return store_.largest_weight() <= 4 * weight() / static_cast<double>(size());
  }

  // Calls visit(partial, tile) on any thread, with partials from make(). After each task, merge(partial) runs
  // on this thread, in the order of the rows, and must leave the partial empty for its next task.
  template <class Make, class Visit, class Merge>
  void reduce(Pass pass, const Make& make, const Visit& visit, const Merge& merge) const {
    std::vector<decltype(make())> partials;
    scan(
        pass,
        [&](size_t slots) {
          partials.reserve(slots);
          while (partials.size() < slots) partials.push_back(make());
        },
        [&](size_t slot, const Tile& tile) { visit(partials[slot], tile); },
        [&](size_t slot) { merge(partials[slot]); });
  }

 private:
  size_t extra_slots() const { return store_.format().width - encoding_.layout().slots(); }
  void encode(const Matrix& raw, double* points) const;
  void scan(Pass pass, const std::function<void(size_t)>& prepare,
            const std::function<void(size_t, const Tile&)>& visit,
            const std::function<void(size_t)>& finish) const;

  Context& context_;
  const Census& census_;
  const RowStore& store_;
  Encoding encoding_;
};

// Builds the encoding, and points out skewed columns. Streaming fits use it too.
Encoding make_encoding(Context& context, const Census& census, const SlotStats& stats, double weight);

}  // namespace pgu
