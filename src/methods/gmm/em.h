#pragma once

#include "kernels/members.h"
#include "methods/gmm/floors.h"
#include "model/mixture.h"
#include "rows/dataset.h"

// Expectation-maximization: both steps in one tiled pass, with moments about the last means.
namespace pgu {

class Em {
 public:
  struct Run {
    std::unique_ptr<Mixture> mixture;
    double log_likelihood = 0;  // the mean over points, of `mixture` or of the one before it
    size_t steps = 0;
    bool converged = false;
  };

  // `sample` tells the resolution of each column.
  Em(const Dataset& data, const PointSet& sample, Covariance covariance);

  const Array<size_t>& gaussians() const { return gaussians_; }
  // Components that would hold fewer rows are dropped.
  void set_least_rows(double rows) { least_share_ = rows / data_.evidence(); }
  VarianceFloors& floors() { return floors_; }
  void require_storable_with(size_t k) const;
  size_t free_parameters(size_t k) const;

  // Each point goes to its nearest center, with the coordinates times `scales`.
  Run start(const PointSet& sample, const Matrix& centers, const Array<double>& scales,
            double mean_error) const;
  // Steps until the log likelihood gains at most `tolerance`, or run.steps reaches `steps`. On all rows if
  // `sample` is null.
  void improve(Run& run, const PointSet* sample, double tolerance, size_t steps) const;

  // One step on the first rows, unless it would drop a component.
  void step_on_first(Run& run, size_t rows) const;

 private:
  struct Sums;
  struct Worker {
    Scratch scratch;
    kernels::Members members;
    Array<double> rows;  // the Gaussian coordinates, padded
  };

  size_t side() const { return round_up(gaussians_.size(), 8); }
  Sums empty_sums(size_t k) const;
  void pick_gaussians(const double* points, size_t count, double* out) const;
  void add_tile(const Mixture& mixture, const Matrix& means, const Tile& tile, Sums& sums,
                Worker& worker) const;
  Sums expect(const Mixture& mixture, const PointSet* sample, size_t rows = SIZE_MAX) const;
  std::unique_ptr<Mixture> maximize(const Mixture& last, const Sums& sums) const;
  void set_mean(const Mixture& last, const Sums& sums, size_t component, double* mean) const;
  double sure_gain(const Mixture& last, const Sums& sums, const Mixture& next) const;
  void add_covariance(const Sums& sums, size_t component, double factor, double* covariance) const;
  void whiten(double* covariance, const Array<double>& floors) const;

  const Dataset& data_;
  Covariance covariance_;
  Array<size_t> gaussians_;
  VarianceFloors floors_;
  double least_share_ = 0;
  mutable std::vector<Worker> workers_;
};

}  // namespace pgu
