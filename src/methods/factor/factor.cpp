#include <cmath>
#include <map>

#include "fit/linear_components.h"
#include "kernels/product.h"
#include "linalg/dense.h"
#include "methods/all.h"
#include "methods/factor/likelihood.h"
#include "methods/factor/tuning.h"
#include "methods/factor/varimax.h"

namespace pgu {
namespace {

enum class Rotation : uint8_t { kVarimax, kNone };
constexpr std::string_view kRotationNames[] = {"varimax", "none"};
constexpr auto kRotation = choice_option<Rotation>("rotation", kRotationNames);

class FactorFit {
 public:
  FactorFit(StreamedRows& rows, AppliedOptions& options) : rows_(rows), options_(options) {
    Matrix covariance = std::move(rows.moments.covariance);
    for (size_t j = 0; j < covariance.rows(); ++j) total_variance_ += covariance[j][j];
    // The values of a category exclude each other, which is no common cause. They are taken for independent
    // counts.
    for (const auto [first, count] : rows.encoding.category_ranges()) {
      for (size_t j = first; j < first + count && count > 1; ++j) {
        std::fill(covariance[j] + first, covariance[j] + j, 0.0);
        covariance[j][j] = rows.moments.mean[j] * kCategoryFactor;
      }
    }
    for (size_t j = 0; j < covariance.rows(); ++j) {
      if (!(covariance[j][j] > 0)) continue;
      varying_.push_back(j);
      deviations_.push_back(std::sqrt(covariance[j][j]));
      log_units_ += std::log(rows.encoding.features()[j].factor / deviations_.back());
    }
    Matrix correlation(size(), size());
    for (size_t i = 0; i < size(); ++i) {
      rows.context.poll();
      for (size_t j = 0; j <= i; ++j) {
        correlation[i][j] = correlation[j][i] =
            covariance[varying_[i]][varying_[j]] / deviations_[i] / deviations_[j];
      }
    }
    covariance = {};
    likelihood_.emplace(rows.context, correlation, options->seed);
  }

  Model fit() {
    // Beyond this, factors have more parameters than the covariance has entries (Ledermann, 1937).
    const auto width = static_cast<double>(size());
    const double determined = std::max((2 * width + 1 - std::sqrt(8 * width + 1)) / 2, std::min(width, 1.0));
    const auto most = static_cast<size_t>(std::min(determined, rows_.count - 1));
    FactorSolution solution{.converged = true};
    if (most > 0)
      solution = options_->n ? likelihood_->maximize(std::min(*options_->n, most), nullptr, kTolerance)
                             : choose(most);
    const KScore result = score(solution);

    Value::List noise(rows_.encoding.width(), 0);
    for (size_t j = 0; j < solution.noise.size(); ++j)
      noise[varying_[j]] = solution.noise[j] * deviations_[j] * deviations_[j];
    std::unique_ptr<LinearMap> map = linear_map(solution);
    Model model(std::move(rows_.encoding), std::move(map));
    model.facts = {{"log_likelihood", -result.loss},
                   {"bic", result.score.value_or(0)},
                   {"noise_variance", std::move(noise)},
                   {"iterations", solution.steps},
                   {"converged", solution.converged}};
    if (!options_->n) model.facts.emplace_back("criterion", "bic");

    tried_[result.k] = result;
    for (const auto& [k, entry] : tried_) model.k_scores.push_back(entry);
    return model;
  }

 private:
  size_t size() const { return varying_.size(); }

  KScore score(const FactorSolution& solution) const {
    const size_t k = solution.strengths.size();
    const double log_likelihood = solution.log_likelihood + log_units_;
    const size_t parameters = size() * (k + 2) - k * (k - 1) / 2;
    return {k, -log_likelihood,
            static_cast<double>(parameters) * std::log(rows_.count) - 2 * rows_.count * log_likelihood};
  }

  // Goes up in growing strides until two bring no gain, then closes in on the lowest BIC.
  FactorSolution choose(size_t most) {
    std::optional<FactorSolution> best;
    size_t best_k = 1;
    const auto improves = [&](size_t k) {
      if (k < 1 || k > most || tried_.contains(k)) return false;
      FactorSolution solution = likelihood_->maximize(k, best ? &*best : nullptr, 1e-3 / rows_.count);
      const KScore entry = score(solution);
      tried_.emplace(entry.k, entry);
      if (best && (entry.score >= score(*best).score || has_idle_factor(solution))) return false;
      best = std::move(solution);
      best_k = k;
      return true;
    };
    for (size_t k = 1, rises = 0; k <= most && rises < 2; k += 1 + k / 3) rises = improves(k) ? 0 : rises + 1;
    for (size_t stride = 1 + best_k / 6; stride > 0;) {
      if (!improves(best_k + stride) && !improves(best_k - std::min(stride, best_k))) stride /= 2;
    }
    FactorSolution polished = likelihood_->maximize(best_k, nullptr, kTolerance);
    if (polished.log_likelihood >= best->log_likelihood && (best_k == 1 || !has_idle_factor(polished)))
      best = std::move(polished);

    return std::move(*best);
  }

  // Among many rows the BIC takes any trace of correlation for a factor. A rotated factor must be one that
  // two features share strongly, or many a little.
  bool has_idle_factor(const FactorSolution& solution) const {
    Matrix loadings(solution.strengths.size(), size());
    for (size_t c = 0; c < loadings.rows(); ++c) {
      for (size_t j = 0; j < size(); ++j)
        loadings[c][j] =
            solution.directions[c][j] * std::sqrt((solution.strengths[c] - 1) * solution.noise[j]);
    }
    loadings = multiply(rows_.context, varimax_rotation(rows_.context, loadings).first, loadings);
    for (size_t c = 0; c < loadings.rows(); ++c) {
      const std::span own(loadings[c], size());
      const auto salient =
          std::ranges::count_if(own, [](double loading) { return std::abs(loading) >= kSalientLoading; });
      if (salient < 2 && kernels::dot(own.data(), own.data(), size()) < 2) return true;
    }
    return false;
  }

  std::unique_ptr<LinearMap> linear_map(FactorSolution& solution) const {
    Context& context = rows_.context;
    const size_t k = solution.strengths.size();
    Matrix loadings(k, rows_.encoding.width());
    Matrix unmixing(k, rows_.encoding.width());
    for (size_t c = 0; c < k; ++c) {
      const double signal = std::sqrt(solution.strengths[c] - 1);
      for (size_t j = 0; j < size(); ++j) {
        const double noise_deviation = std::sqrt(solution.noise[j]) * deviations_[j];
        loadings[c][varying_[j]] = solution.directions[c][j] * signal * noise_deviation;
        unmixing[c][varying_[j]] =
            solution.directions[c][j] * signal / solution.strengths[c] / noise_deviation;
      }
    }
    if (options_.use(kRotation) == Rotation::kVarimax && k > 1) {
      const auto [rotation, settled] = varimax_rotation(context, loadings);
      solution.converged &= settled;
      loadings = multiply(context, rotation, loadings);
      unmixing = multiply(context, rotation, unmixing);
    }
    return std::make_unique<LinearMap>(
        arrange_components(rows_.moments.mean, loadings, unmixing, total_variance_));
  }

  StreamedRows& rows_;
  AppliedOptions& options_;
  Array<size_t> varying_;  // Constant features have no part in the model.
  Array<double> deviations_;
  double total_variance_ = 0;
  double log_units_ = 0;  // takes a density from correlations to the features' own units
  std::optional<FactorLikelihood> likelihood_;
  std::map<size_t, KScore> tried_;
};

// Maximum likelihood factor analysis. Scores are the factors' expected values given the row.
Model fit_factor(StreamedRows rows, AppliedOptions& options) { return FactorFit(rows, options).fit(); }

constexpr const OptionSpec* kOptions[] = {&kRotation};

}  // namespace

const Method factor_fit{.name = "factor",
                        .function = "factor_fit",
                        .n = SecondArgument::count("number of factors"),
                        .options = kOptions,
                        .work = fit_factor,
                        .check = check_covariance_width,
                        .linear = true};

}  // namespace pgu
