#include "methods/gmm/em.h"

#include <numeric>

#include "base/error.h"
#include "kernels/product.h"
#include "linalg/dense.h"
#include "methods/gmm/tuning.h"

namespace pgu {

struct Em::Sums {
  double loss = 0;
  Array<double> weights;
  Matrix offsets;   // of the Gaussian coordinates from the last means, weighted and padded
  Matrix products;  // of the offsets, as kernels::add_gram writes them; if diagonal, only the squares
  Matrix values;    // the weight of each value of a category, by coordinate; the last is of those with none

  void take_from(Sums& other) {
    loss += std::exchange(other.loss, 0);
    for (size_t c = 0; c < weights.size(); ++c) {
      if (other.weights[c] == 0) continue;
      weights[c] += std::exchange(other.weights[c], 0);
      for (const auto part : {&Sums::offsets, &Sums::products, &Sums::values}) {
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
  return {0, Array<double>(k), Matrix(k, side()),
          Matrix(k, is_diagonal(covariance_) ? side() : side() * side()),
          Matrix(k, data_.encoding().category_ranges().empty() ? 0 : data_.width() + 1)};
}

void Em::pick_gaussians(const double* points, size_t count, double* out) const {
  for (size_t i = 0; i < count; ++i, points += data_.width(), out += side()) {
    for (size_t j = 0; j < gaussians_.size(); ++j) out[j] = points[gaussians_[j]];
  }
}

// `means` are the mixture's, after pick_gaussians().
void Em::add_tile(const Mixture& mixture, const Matrix& means, const Tile& tile, Sums& sums,
                  Worker& worker) const {
  const size_t categories = data_.encoding().category_ranges().size();
  Scratch& scratch = worker.scratch;
  mixture.log_terms(tile.points, tile.count, PanelsView<double>::padded(tile.count), scratch);
  sums.loss -= kernels::find_members(scratch.values.data(), mixture.k(), tile.count, tile.weights, kReach,
                                     worker.members);
  const double* rows = tile.points;
  if (gaussians_.size() != data_.width() || gaussians_.size() != side()) {
    worker.rows.resize(tile.count * side());
    pick_gaussians(tile.points, tile.count, worker.rows.data());
    rows = worker.rows.data();
  }
  for (size_t c = 0; c < mixture.k(); ++c) {
    const kernels::Members::OfOne members = worker.members[c];
    if (members.points.empty()) continue;
    sums.weights[c] += std::reduce(members.weights, members.weights + members.points.size());
    for (size_t m = 0; m < members.points.size() && categories > 0; ++m) {
      const double weight = members.weights[m];
      for (const uint32_t value :
           std::span(scratch.indexes).subspan(members.points[m] * categories, categories))
        sums.values[c][value] += weight;
    }
    if (is_diagonal(covariance_)) {
      kernels::add_member_squares(rows, side(), members, means[c], sums.offsets[c], sums.products[c]);
      continue;
    }
    kernels::pack_members(rows, side(), members, means[c], sums.offsets[c], scratch.panels);
    kernels::add_gram(scratch.panels.view(), 0, gaussians_.size(), sums.products[c]);
    if (side() > 256) data_.context().poll();
  }
}

Em::Sums Em::expect(const Mixture& mixture, const PointSet* sample, size_t rows) const {
  Sums total = empty_sums(mixture.k());
  workers_.resize(data_.context().threads());
  const Pass pass{.rows = rows,
                  .work_per_row = mixture.work_per_row(),
                  .partial_bytes = total.products.bytes() + total.offsets.bytes() + total.values.bytes(),
                  .tile_rows = tile_rows_for(mixture.work_per_row(), 256)};
  Matrix means(mixture.k(), side());
  pick_gaussians(mixture.centers().data(), mixture.k(), means.data());
  const auto make = [&] { return empty_sums(mixture.k()); };
  const auto visit = [&](Sums& sums, const Tile& tile) {
    add_tile(mixture, means, tile, sums, workers_[Workers::current_thread()]);
  };
  const auto merge = [&](Sums& sums) { total.take_from(sums); };
  data_.reduce(pass, make, visit, merge, sample);
  return total;
}

void Em::set_mean(const Mixture& last, const Sums& sums, size_t component, double* mean) const {
  const double weight = sums.weights[component];
  for (size_t j = 0; j + 1 < sums.values.columns(); ++j)
    mean[j] = kCategoryFactor * (sums.values[component][j] / weight);
  for (size_t i = 0; i < gaussians_.size(); ++i)
    mean[gaussians_[i]] = last.centers()[component][gaussians_[i]] + sums.offsets[component][i] / weight;
}

// Adds factor times the component's sums of products about its new mean.
void Em::add_covariance(const Sums& sums, size_t component, double factor, double* covariance) const {
  const size_t depth = gaussians_.size();
  const double* offsets = sums.offsets[component];
  for (size_t i = 0; i < depth; ++i) {
    const double shift = offsets[i] / sums.weights[component];
    if (is_diagonal(covariance_)) {
      *covariance++ += factor * (sums.products[component][i] - shift * offsets[i]);
      continue;
    }
    const double* products = sums.products[component] + i * side();
    for (size_t j = 0; j <= i; ++j) *covariance++ += factor * (products[j] - shift * offsets[j]);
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
    set_mean(last, sums, c, next.means[i]);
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

// What the step from `last` to `next` gains in log likelihood with the shares held still. New shares add to
// that, and near the top at most as much again.
double Em::sure_gain(const Mixture& last, const Sums& sums, const Mixture& next) const {
  Array<double> gains(last.k());
  const size_t size = Mixture::whitening_size(covariance_, gaussians_.size());
  const Poll poll = [&] { data_.context().poll(); };
  data_.context().parallel_for(
      last.k(), static_cast<double>(last.k() * size * gaussians_.size()), [&](size_t c, size_t) {
        Array<double> mean(data_.width());
        Array<double> covariance(size);
        set_mean(last, sums, c, mean.data());
        add_covariance(sums, c, 1 / sums.weights[c], covariance.data());
        gains[c] = sums.weights[c] * (next.mean_log_term(c, mean.data(), covariance.data(), poll) -
                                      last.mean_log_term(c, mean.data(), covariance.data(), poll));
      });
  return sum_of(gains);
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

void Em::step_on_first(Run& run, size_t rows) const {
  data_.context().set_phase("fitting the mixture");
  std::unique_ptr<Mixture> next = maximize(*run.mixture, expect(*run.mixture, nullptr, rows));
  if (next->k() != run.mixture->k()) return;
  run.mixture = std::move(next);
  ++run.steps;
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
    if (previous->k() != run.mixture->k()) {
      run.converged = false;
    } else if (sample == nullptr && !run.converged) {
      // This saves the pass that would only confirm a small gain. A loss is left for that pass to judge.
      const double gain = sure_gain(*previous, sums, *run.mixture) / weight;
      run.converged = gain >= 0 && 2 * gain <= tolerance;
    }
  } while (!run.converged);
}

}  // namespace pgu
