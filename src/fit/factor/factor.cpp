#include "fit/factor/factor.h"

#include <cmath>
#include <map>

#include "fit/factor/likelihood.h"
#include "fit/factor/varimax.h"
#include "fit/linalg/dense.h"
#include "fit/linear_components.h"

namespace pgu {
namespace {

constexpr double kTolerance = 1e-10;

class FactorFit {
 public:
  FactorFit(Summary& summary, const FitOptions& options) : summary_(summary), options_(options) {
    Matrix covariance = std::move(summary.moments.covariance);
    for (size_t j = 0; j < covariance.rows(); ++j) {
      if (!(covariance[j][j] > 0)) continue;
      varying_.push_back(j);
      deviations_.push_back(std::sqrt(covariance[j][j]));
      total_variance_ += covariance[j][j];
      log_units_ += std::log(summary.encoding.features()[j].factor / deviations_.back());
    }
    const Reservation copy =
        summary.context.reserve(static_cast<double>(covariance.bytes()), "the correlations");
    Matrix correlation(size(), size());
    for (size_t i = 0; i < size(); ++i) {
      summary.context.poll();
      for (size_t j = 0; j <= i; ++j) {
        correlation[i][j] = correlation[j][i] =
            covariance[varying_[i]][varying_[j]] / deviations_[i] / deviations_[j];
      }
    }
    covariance = {};
    likelihood_.emplace(summary.context, correlation, options.seed);
  }

  Model fit() {
    const size_t most = std::min(size(), static_cast<size_t>(std::min(summary_.count - 1, 1e9)));
    FactorSolution solution{.converged = true};
    if (most > 0)
      solution = options_.n ? maximize(std::min(*options_.n, most), nullptr, kTolerance) : choose(most);
    const KScore result = score(solution);

    Value::List noise(summary_.encoding.width(), 0);
    for (size_t j = 0; j < solution.noise.size(); ++j)
      noise[varying_[j]] = solution.noise[j] * deviations_[j] * deviations_[j];
    std::unique_ptr<LinearMap> map = linear_map(solution);
    Model model(std::move(summary_.encoding), std::move(map));
    model.facts = {{"log_likelihood", -result.loss},
                   {"bic", result.score.value_or(0)},
                   {"noise_variance", std::move(noise)},
                   {"iterations", solution.steps},
                   {"converged", solution.converged}};
    if (!options_.n) model.facts.emplace_back("criterion", "bic");
    model.options = {{"rotation", kRotationNames[static_cast<size_t>(options_.rotation)]}};
    tried_[result.k] = result;
    for (const auto& [k, entry] : tried_) model.k_scores.push_back(entry);
    return model;
  }

 private:
  size_t size() const { return varying_.size(); }

  FactorSolution maximize(size_t factors, const FactorSolution* near, double tolerance) {
    memory_ = {};
    const size_t directions = std::min(3 * (factors + 8), size());
    memory_ = summary_.context.reserve(static_cast<double>(5 * directions * size() * sizeof(double)),
                                       "the factors");
    return likelihood_->maximize(factors, near, tolerance);
  }

  KScore score(const FactorSolution& solution) const {
    const size_t k = solution.strengths.size();
    const double log_likelihood = solution.log_likelihood + log_units_;
    const size_t parameters = size() * (k + 2) - k * (k - 1) / 2;
    return {k, -log_likelihood,
            static_cast<double>(parameters) * std::log(summary_.count) - 2 * summary_.count * log_likelihood};
  }

  // Goes up in growing strides until the BIC has risen twice, then closes in on its lowest.
  FactorSolution choose(size_t most) {
    // Beyond this, factors have more parameters than the covariance has entries.
    const auto width = static_cast<double>(size());
    most = std::clamp<size_t>(static_cast<size_t>((2 * width + 1 - std::sqrt(8 * width + 1)) / 2), 1, most);
    std::optional<FactorSolution> best;
    size_t best_k = 1;
    const auto improves = [&](size_t k) {
      if (k < 1 || k > most || tried_.contains(k)) return false;
      FactorSolution solution = maximize(k, best ? &*best : nullptr, 1e-3 / summary_.count);
      const KScore entry = score(solution);
      tried_.emplace(entry.k, entry);
      if (best && entry.score >= score(*best).score) return false;
      best = std::move(solution);
      best_k = k;
      return true;
    };
    for (size_t k = 1, rises = 0; k <= most && rises < 2; k += 1 + k / 3) rises = improves(k) ? 0 : rises + 1;
    for (size_t stride = 1 + best_k / 6; stride > 0;) {
      if (!improves(best_k + stride) && !improves(best_k - std::min(stride, best_k))) stride /= 2;
    }
    FactorSolution polished = maximize(best_k, nullptr, kTolerance);
    return polished.log_likelihood >= best->log_likelihood ? std::move(polished) : std::move(*best);
  }

  std::unique_ptr<LinearMap> linear_map(FactorSolution& solution) const {
    Context& context = summary_.context;
    const size_t k = solution.strengths.size();
    Matrix loadings(k, summary_.encoding.width());
    Matrix unmixing(k, summary_.encoding.width());
    for (size_t c = 0; c < k; ++c) {
      const double signal = std::sqrt(solution.strengths[c] - 1);
      for (size_t j = 0; j < size(); ++j) {
        const double noise_deviation = std::sqrt(solution.noise[j]) * deviations_[j];
        loadings[c][varying_[j]] = solution.directions[c][j] * signal * noise_deviation;
        unmixing[c][varying_[j]] =
            solution.directions[c][j] * signal / solution.strengths[c] / noise_deviation;
      }
    }
    if (options_.rotation == Rotation::kVarimax && k > 1) {
      const auto [rotation, settled] = varimax_rotation(context, loadings);
      solution.converged &= settled;
      loadings = multiply(context, rotation, loadings);
      unmixing = multiply(context, rotation, unmixing);
    }
    return std::make_unique<LinearMap>(
        arrange_components(summary_.moments.mean, loadings, unmixing, total_variance_));
  }

  Summary& summary_;
  const FitOptions& options_;
  std::vector<size_t> varying_;  // Constant features have no part in the model.
  std::vector<double> deviations_;
  double total_variance_ = 0;
  double log_units_ = 0;  // takes a density from correlations to the features' own units
  std::optional<FactorLikelihood> likelihood_;
  Reservation memory_;
  std::map<size_t, KScore> tried_;
};

}  // namespace

Model fit_factor(Summary summary, const FitOptions& options) { return FactorFit(summary, options).fit(); }

}  // namespace pgu
