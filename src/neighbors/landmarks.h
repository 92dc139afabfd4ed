#pragma once

#include "neighbors/queries.h"
#include "rows/sampling.h"

// The rows that a graph or density fit works on.
namespace pgu {

// What applies if the option "landmarks" is absent. Wide rows lower it.
size_t default_landmarks(size_t width);

// Distinct points: those of all rows, or of a sample.
class Landmarks {
 public:
  struct Plan {
    size_t limit;  // the option as applied
    uint64_t seed;
    size_t drawn =
        SIZE_MAX;  // A fit that adds rows of its own choice draws fewer, and keeps near copies apart.
    bool keeps_islands = false;  // see find_islands

    Plan with_islands() const { return {limit, seed, drawn, true}; }
  };

  Landmarks(const Dataset& data, const Plan& plan);

  const Dataset& data() const { return data_; }
  Context& context() const { return data_.context(); }
  const NeighborSearch& search() const { return *search_; }
  size_t size() const { return weights_.size(); }
  const double* point(size_t index) const { return search_->points()[index]; }
  // How many rows each stands for; see effective_count.
  const Array<double>& weights() const { return weights_; }
  // The weights, but with no row of the sample standing for more than `most` rows.
  Array<double> weights_up_to(double most) const;
  // The weights as shares of the heaviest, none so small that an eigenproblem would lose it to rounding.
  Array<double> masses() const;
  // Rows within this squared distance of a landmark were taken for copies of it; see clump_distance.
  double noise() const { return noise_; }
  bool past_limit() const { return data_.size() > limit_; }
  bool sampled() const { return data_.size() > drawn_; }
  // The most rows that one landmark stands for, if the rows were sampled here or by a sketch; otherwise 0.
  double sampled_weight() const;

  // See for_query_ranges.
  template <class Run>
  void for_ranges(const Run& run) const {
    for_query_ranges(context(), search(), size(), run);
  }

 private:
  void add_islands();

  const Dataset& data_;
  size_t limit_;
  size_t drawn_;
  double noise_ = 0;
  std::optional<NeighborSearch> search_;
  Array<double> weights_;
  Array<double> own_weights_;  // less the rows that the sample has left out
};

}  // namespace pgu
