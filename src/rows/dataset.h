#pragma once

#include "features/encoding.h"
#include "rows/row_store.h"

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
  Array<double> weights;
  bool complete = false;  // every distinct row, in canonical order

  size_t size() const { return weights.size(); }
  size_t width() const { return points.columns(); }
};

// The rows of one group as points: what a fit that keeps its rows works on.
class Dataset {
 public:
  // `store` must be sorted. Slots that it has beyond the layout's pass through as the last coordinates.
  Dataset(Context& context, const InputSummary& input, const RowStore& store);
  // At most this many of the first rows, which are a random sample. Their weight() is the expected one.
  Dataset head(size_t rows) const;

  Context& context() const { return context_; }
  const InputSummary& input() const { return input_; }
  const Encoding& encoding() const { return encoding_; }
  // From now on, every pass is Pass::as_scored.
  void fill_as_scored() { as_scored_ = true; }
  size_t size() const { return size_; }
  size_t width() const { return encoding_.width() + extra_slots(); }
  double weight() const { return weight_; }
  double count() const { return effective_count(weight(), input_.rows); }
  // The most rows that one row of a sketch's sample stands for, or 0.
  double sampled_rows() const { return input_.sampled_weight * (count() / weight()); }
  // How many rows there are to tell structure from chance.
  double evidence() const { return count() / std::max(sampled_rows(), 1.0); }
  double largest_weight() const { return store_.largest_weight(); }
  bool has_whole_weights() const { return store_.has_whole_weights(); }
  // No row is much heavier than the others.
  bool evenly_weighted() const {
    return store_.largest_weight() <= 4 * weight() / static_cast<double>(size());
  }

  // Calls visit(partial, tile) on any thread, with partials from make(). After each task, merge(partial) runs
  // on this thread, in the order of the rows, and must leave the partial empty for its next task. Goes
  // through `sample`, which has no raw rows, in place of all rows if that is given.
  template <class Make, class Visit, class Merge>
  void reduce(Pass pass, const Make& make, const Visit& visit, const Merge& merge,
              const PointSet* sample = nullptr) const {
    std::vector<decltype(make())> partials;
    const PassSteps<const Tile&> steps{
        [&](size_t slots) { std::generate_n(std::back_inserter(partials), slots, make); },
        [&](size_t slot, const Tile& tile) { visit(partials[slot], tile); },
        [&](size_t slot) { merge(partials[slot]); }};
    sample != nullptr ? scan_sample(pass, steps, *sample) : scan(pass, steps);
  }

 private:
  size_t extra_slots() const { return store_.format().width - encoding_.layout().slots(); }
  void encode(const Matrix& raw, double* points, GapModel::Fill fill) const;
  void scan(Pass pass, const PassSteps<const Tile&>& steps) const;
  void scan_sample(Pass pass, const PassSteps<const Tile&>& steps, const PointSet& sample) const;

  Context& context_;
  const InputSummary& input_;
  const RowStore& store_;
  Encoding encoding_;
  bool as_scored_ = false;
  size_t size_ = store_.rows();
  double weight_ = store_.weight();
};

}  // namespace pgu
