#pragma once

#include "fit/methods.h"
#include "kernels/neighbor_search.h"

// The rows that a graph or density fit works on, and the models that keep them.
namespace pgu {

// Distinct points: those of all rows, or of a sample.
class Landmarks {
 public:
  // `most` applies if the option "landmarks" is absent; wide rows lower it.
  Landmarks(const Dataset& data, const FitOptions& options, size_t most = 100000);

  Context& context() const { return data_.context(); }
  const NeighborSearch& search() const { return *search_; }
  size_t size() const { return weights_.size(); }
  const double* point(size_t index) const { return search_->points()[index]; }
  // How many rows each stands for; see effective_count.
  const std::vector<double>& weights() const { return weights_; }
  // The weights as shares of the heaviest, none so small that an eigenproblem would lose it to rounding.
  std::vector<double> masses() const;
  bool sampled() const { return sampled_; }
  // How many rows an ordinary landmark stands for, if the rows were sampled here or by a sketch; otherwise 0.
  double sampled_weight() const;
  Reservation reserve_each(size_t bytes, const char* what) const {
    return context().reserve(static_cast<double>(size()) * static_cast<double>(bytes), what);
  }

  // Calls search(first, last) on any thread, for fixed ranges that cover the landmarks.
  template <class Search>
  void for_ranges(const Search& search) const {
    const size_t step = search_->batch() > 1 ? search_->batch() : 128;
    context().parallel_for(divide_up(size(), step), static_cast<double>(size()) * search_->work_per_query(),
                           [&](size_t task, size_t) {
                             search(static_cast<uint32_t>(task * step),
                                    static_cast<uint32_t>(std::min((task + 1) * step, size())));
                           });
  }

  // Searches with make(index) for each landmark, and hands the result to use(index, query).
  template <class Make, class Use>
  void query_each(const Make& make, const Use& use) const {
    for_ranges([&](uint32_t first, uint32_t last) {
      std::vector<decltype(make(first))> queries;
      for (; first < last; first += static_cast<uint32_t>(queries.size())) {
        queries.clear();
        for (uint32_t i = first; i < last && queries.size() < search_->batch(); ++i)
          queries.push_back(make(i));
        search_->search(std::span(queries));
        for (uint32_t q = 0; q < queries.size(); ++q) use(first + q, queries[q]);
      }
    });
  }

  static constexpr uint32_t kNoise = UINT32_MAX;
  struct Clusters {
    std::vector<uint32_t> labels;  // of the landmarks; a label may be unused
    std::vector<double> reaches;   // a squared distance for each label
    bool keeps_noise = true;       // Whether a noise landmark makes the points nearest to it noise.
  };
  Model cluster_model(const Clusters& clusters, bool converged = true) const;
  // `axes` has a row for each dimension, and a column for each landmark.
  Model projection_model(Matrix axes, size_t neighbors, bool converged) const;

 private:
  void add_facts(Model& model, bool converged) const;

  const Dataset& data_;
  size_t limit_;
  bool sampled_;
  Reservation memory_;
  std::optional<NeighborSearch> search_;
  std::vector<double> weights_;
};

}  // namespace pgu
