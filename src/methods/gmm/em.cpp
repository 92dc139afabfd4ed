#include "methods/gmm/em.h"

#include <numeric>

#include "base/error.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "linalg/dense.h"
#include "methods/gmm/tuning.h"

namespace pgu {

struct Em::Sums {
  double loss = 0;
  Array<double> weights;
  Matrix offsets;   // weighted, from the last means
  Matrix squares;   // of the offsets
  Matrix products;  // of the Gaussian offsets, as kernels::add_gram writes them; no columns if diagonal

  void take_from(Sums& other) {
    loss += std::exchange(other.loss, 0);
    for (size_t c = 0; c < weights.size(); ++c) {
      if (other.weights[c] == 0) continue;
      weights[c] += std::exchange(other.weights[c], 0);
      for (const auto part : {&Sums::offsets, &Sums::squares, &Sums::products}) {
        kernels::add_scaled((this->*part)[c], (other.*part)[c], 1, (this->*part).columns());
        std::fill_n((other.*part)[c], (other.*part).columns(), 0.0);
      }
    }
  }
};

Em::Em(const Dataset& data, const PointSet& sample, Covariance covariance)
    : data_(data),
      covariance_(covariance),
      gaussians_(gaussian_coordinates(data.encoding())),
      floors_(sample, gaussians_) {}

size_t Em::free_parameters(size_t k) const {
  const size_t d = gaussians_.size();
  size_t each = 1 + d;
  for (const CategoryRange range : data_.encoding().category_ranges()) each += range.count - 1;
  const size_t spread = covariance_ == Covariance::kSpherical ? std::min<size_t>(d, 1)
                                                              : Mixture::whitening_size(covariance_, d);
  return k * each - 1 + (covariance_ == Covariance::kTied ? 1 : k) * spread;
}

void Em::require_storable_with(size_t k) const {
  const size_t whitening = Mixture::whitening_size(covariance_, gaussians_.size());
  const size_t stored = (covariance_ == Covariance::kTied ? 1 : k) * whitening + 3 * k * data_.width();
  require_storable(static_cast<double>(stored * sizeof(double)));
}

Em::Sums Em::empty_sums(size_t k) const {
  const size_t side = is_diagonal(covariance_) ? 0 : round_up(gaussians_.size(), 8);
  return {0, Array<double>(k), Matrix(k, data_.width()), Matrix(k, data_.width()), Matrix(k, side * side)};
}

void Em::add_tile(const Mixture& mixture, const Tile& tile, Sums& sums, Worker& worker) const {
  const size_t width = data_.width();
  const size_t depth = gaussians_.size();
  const Mixture::Shares shares = mixture.shares(tile.points, tile.count, worker.scratch);
  sums.loss -= kernels::dot(shares.log_densities, tile.weights, tile.count);
  worker.members.resize(tile.count + 1);
  worker.weights.resize(tile.count);
  worker.rows.resize(tile.count * width);
  worker.mean.resize(depth);
  for (size_t c = 0; c < mixture.k(); ++c) {
    const double* share = &shares.values[c, 0];
    const size_t count = kernels::select_rows(tile.points, tile.count, width, share, kLeastShare,
                                              worker.members.data(), worker.rows.data());
    if (count == 0) continue;
    double weight = 0;
    for (size_t i = 0; i < count; ++i)
      weight += worker.weights[i] = share[worker.members[i]] * tile.weights[worker.members[i]];
    sums.weights[c] += weight;
    const double* mean = mixture.centers()[c];
    kernels::add_deviations(worker.rows.data(), count, width, worker.weights.data(), mean, sums.offsets[c],
                            sums.squares[c]);
    if (is_diagonal(covariance_)) continue;

    for (size_t i = 0; i < count && depth < width; ++i) {
      for (size_t j = 0; j < depth; ++j) worker.rows[i * depth + j] = worker.rows[i * width + gaussians_[j]];
    }
    for (size_t j = 0; j < depth; ++j) worker.mean[j] = mean[gaussians_[j]];
    for (size_t i = 0; i < count; ++i) worker.weights[i] = std::sqrt(worker.weights[i]);
    kernels::pack_columns(worker.rows.data(), count, depth, worker.mean.data(), worker.weights.data(),
                          worker.scratch.panels);
    kernels::add_gram(worker.scratch.panels.view(), 0, depth, sums.products[c]);
    if (depth > 256) data_.context().poll();
  }
}

Em::Sums Em::expect(const Mixture& mixture, const PointSet* sample) const {
  Sums total = empty_sums(mixture.k());
  workers_.resize(data_.context().threads());
  const Pass pass{.work_per_row = mixture.work_per_row(),
                  .partial_bytes = total.products.bytes() + 2 * total.offsets.bytes(),
                  .tile_rows = tile_rows_for(mixture.work_per_row(), 256)};
  const auto make = [&] { return empty_sums(mixture.k()); };
  const auto visit = [&](Sums& sums, const Tile& tile) {
    add_tile(mixture, tile, sums, workers_[Workers::current_thread()]);
  };
  const auto merge = [&](Sums& sums) { total.take_from(sums); };
  data_.reduce(pass, make, visit, merge, sample);
  return total;
}

// Adds factor times the component's sums of products about its new mean.
void Em::add_covariance(const Sums& sums, size_t component, double factor, double* covariance) const {
  const size_t depth = gaussians_.size();
  const double* offsets = sums.offsets[component];
  for (size_t i = 0; i < depth; ++i) {
    const double shift = offsets[gaussians_[i]] / sums.weights[component];
    if (is_diagonal(covariance_)) {
      *covariance++ += factor * (sums.squares[component][gaussians_[i]] - shift * offsets[gaussians_[i]]);
      continue;
    }
    const double* products = sums.products[component] + i * round_up(depth, 8);
    for (size_t j = 0; j <= i; ++j) *covariance++ += factor * (products[j] - shift * offsets[gaussians_[j]]);
  }
}

void Em::whiten(double* covariance, const Array<double>& floors) const {
  const size_t depth = gaussians_.size();
  if (covariance_ == Covariance::kSpherical && depth > 0) {
    const double variance = std::accumulate(covariance, covariance + depth, 0.0) / static_cast<double>(depth);
    const double floor = sum_of(floors) / static_cast<double>(depth);
    std::fill_n(covariance, depth, 1 / std::sqrt(std::max(variance, floor)));
  } else if (is_diagonal(covariance_)) {
    for (size_t i = 0; i < depth; ++i) covariance[i] = 1 / std::sqrt(std::max(covariance[i], floors[i]));
  } else {
    const Array<double> plain(covariance, covariance + Mixture::whitening_size(covariance_, depth));
    for (const double entry : plain) require_finite(entry);
    double ridge = kRidge;
    while (std::isfinite(ridge)) {
      std::ranges::copy(plain, covariance);
      for (size_t i = 0; i < depth; ++i) {
        double& variance = covariance[i * (i + 3) / 2];
        variance = std::max(variance, floors[i]) * (1 + ridge);
      }
      if (invert_cholesky_factor(covariance, depth, [&] { data_.context().poll(); })) return;
      ridge *= 100;
    }
    throw_unsolved("fit the mixture: a covariance is not positive definite");
  }
}

std::unique_ptr<Mixture> Em::maximize(const Mixture& last, const Sums& sums) const {
  const size_t width = data_.width();
  const double all = sum_of(sums.weights);
  require_finite(sums.loss / all);
  const double least =
      std::min(std::max(least_share_, 1e-200) * all, *std::ranges::max_element(sums.weights));
  Array<size_t> kept;
  double weight = 0;
  for (size_t c = 0; c < last.k(); ++c) {
    if (sums.weights[c] < least || sums.weights[c] == 0) continue;
    kept.push_back(c);
    weight += sums.weights[c];
  }

  const bool tied = covariance_ == Covariance::kTied;
  Mixture::Parameters next{
      covariance_,
      {},
      Matrix(kept.size(), width),
      Matrix(tied ? 1 : kept.size(), Mixture::whitening_size(covariance_, gaussians_.size())),
      1 / (data_.count() + 1)};
  for (size_t i = 0; i < kept.size(); ++i) {
    const size_t c = kept[i];
    next.weights.push_back(sums.weights[c] / weight);
    for (size_t j = 0; j < width; ++j)
      next.means[i][j] = last.centers()[c][j] + sums.offsets[c][j] / sums.weights[c];
    add_covariance(sums, c, 1 / (tied ? weight : sums.weights[c]), next.whitening[tied ? 0 : i]);
  }
  data_.context().parallel_for(
      next.whitening.rows(), static_cast<double>(next.whitening.size() * gaussians_.size()),
      [&](size_t i, size_t) {
        whiten(next.whitening[i],
               floors_.at(tied || covariance_ == Covariance::kSpherical ? nullptr : next.means[i]));
      });
  return std::make_unique<Mixture>(data_.encoding(), std::move(next));
}

Em::Run Em::start(const PointSet& sample, const Matrix& centers, const Array<double>& scales,
                  double mean_error) const {
  // Gaussians far narrower than the clusters assign as nearest centers do. Categories count where the centers
  // differ in them.
  const size_t k = centers.rows();
  Mixture::Parameters narrow{Covariance::kDiagonal, Array<double>(k, 1 / static_cast<double>(k)), centers,
                             Matrix(k, gaussians_.size()), 1e-3};
  const double sharpness =
      std::sqrt(20 * static_cast<double>(gaussians_.size()) / std::max(mean_error, 1e-30));
  for (size_t c = 0; c < k; ++c) {
    for (size_t i = 0; i < gaussians_.size(); ++i)
      narrow.whitening[c][i] = std::max(scales[gaussians_[i]] * sharpness, 1e-150);
  }
  const Mixture mixture(data_.encoding(), std::move(narrow));
  return {maximize(mixture, expect(mixture, &sample)), -std::numeric_limits<double>::infinity()};
}

void Em::improve(Run& run, const PointSet* sample, double tolerance, size_t steps) const {
  const double weight = sample != nullptr ? sum_of(sample->weights) : data_.weight();
  std::unique_ptr<Mixture> previous;
  run.converged = false;
  do {
    data_.context().set_phase(sample != nullptr ? "fitting the mixture" : "fitting the mixture on all rows");
    const Sums sums = expect(*run.mixture, sample);
    const double likelihood = -sums.loss / weight;
    const bool comparable = previous && previous->k() == run.mixture->k();
    // Floors and ridges make a step inexact, so near the top it may go down.
    if (comparable && likelihood < run.log_likelihood) {
      run.mixture = std::move(previous);
      run.converged = true;
      return;
    }
    run.converged = comparable && likelihood - run.log_likelihood <= tolerance;
    run.log_likelihood = likelihood;
    if (run.steps >= steps) return;
    previous = std::move(run.mixture);
    run.mixture = maximize(*previous, sums);
    ++run.steps;
    run.converged &= previous->k() == run.mixture->k();
  } while (!run.converged);
}

}  // namespace pgu
