#pragma once

#include "data/sampling.h"
#include "fit/graph/queries.h"
#include "fit/methods.h"

// The rows that a graph or density fit works on, and the models that keep them.
namespace pgu {

// What applies if the option "landmarks" is absent. Wide rows lower it.
size_t default_landmarks(size_t width);

// Distinct rows can be one point: under the cosine metric, or once missing values are filled in.
void merge_equal_points(Context& context, PointSet& set);

// Distinct points: those of all rows, or of a sample.
class Landmarks {
 public:
  struct Plan {
    size_t limit;  // the option as applied
    uint64_t seed;
    size_t drawn = SIZE_MAX;     // A fit that adds rows of its own choice draws fewer.
    bool keeps_islands = false;  // see find_islands
  };

  Landmarks(const Dataset& data, const Plan& plan);

  const Dataset& data() const { return data_; }
  Context& context() const { return data_.context(); }
  const NeighborSearch& search() const { return *search_; }
  size_t size() const { return weights_.size(); }
  const double* point(size_t index) const { return search_->points()[index]; }
  // How many rows each stands for; see effective_count.
  const std::vector<double>& weights() const { return weights_; }
  // The weights, but with no row of the sample standing for more than `most` rows.
  std::vector<double> weights_up_to(double most) const;
  // The weights as shares of the heaviest, none so small that an eigenproblem would lose it to rounding.
  std::vector<double> masses() const;
  bool sampled() const { return data_.size() > drawn_; }
  // The most rows that one landmark stands for, if the rows were sampled here or by a sketch; otherwise 0.
  double sampled_weight() const;
  Reservation reserve_each(size_t bytes, const char* what) const {
    return context().reserve(static_cast<double>(size()) * static_cast<double>(bytes), what);
  }

  // See for_query_ranges.
  template <class Run>
  void for_ranges(const Run& run) const {
    for_query_ranges(context(), search(), size(), run);
  }

  static constexpr uint32_t kNoise = UINT32_MAX;
  struct Clusters {
    std::vector<uint32_t> labels;  // of the points; a label may be unused
    std::vector<double> reaches;   // a squared distance for each label
    bool keeps_noise = true;       // Whether a noise landmark makes the points nearest to it noise.
  };
  Model cluster_model(const Matrix& points, const Clusters& clusters, bool converged = true) const;
  // `axes` has a row for each dimension, and a column for each landmark.
  Model projection_model(Matrix axes, size_t neighbors, bool converged) const;

 private:
  void add_islands();
  void add_facts(Model& model, bool converged) const;

  const Dataset& data_;
  size_t limit_;
  size_t drawn_;
  Reservation memory_;
  std::optional<NeighborSearch> search_;
  std::vector<double> weights_;
  std::vector<double> own_weights_;  // less the rows that the sample has left out
};

}  // namespace pgu
