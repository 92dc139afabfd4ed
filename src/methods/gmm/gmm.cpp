#include <cmath>

#include "fit/cluster_totals.h"
#include "fit/initial_centers.h"
#include "fit/stability.h"
#include "methods/all.h"
#include "methods/gmm/component_count.h"
#include "methods/gmm/starts.h"
#include "methods/gmm/tuning.h"
#include "methods/kmeans/search_options.h"

namespace pgu {
namespace {

constexpr auto kCovariance = choice_option<Covariance>("covariance", kCovarianceNames);

class MixtureFit {
 public:
  // Works on `sample`, if that is given.
  MixtureFit(const Dataset& data, AppliedOptions& options, std::optional<PointSet> sample = std::nullopt)
      : data_(data),
        options_(options),
        context_(data.context()),
        random_(options->seed),
        most_steps_(options.use(kMaxIter)),
        covariance_(options.use(kCovariance)),
        has_init_(options->init_centers.rows() > 0),
        chooses_(!has_init_ && !options->n),
        most_k_(std::min(chooses_ ? range().most : options->n.value_or(options->init_centers.rows()),
                         data.size())),
        sample_(sample ? std::move(*sample) : draw()),
        em_(data, sample_, covariance_) {}

  Model fit() {
    if (chooses_)
      most_k_ =
          std::clamp<size_t>(static_cast<size_t>(std::min(data_.evidence() / least_rows(), 1e9)), 1, most_k_);
    em_.require_storable_with(most_k_);
    const double work = static_cast<double>(sample_.size() * em_.free_parameters(most_k_));
    restarts_ = options_.use(kRestarts, work < kCheapWork && !chooses_ ? kCheapRestarts : 1);
    const double tolerance =
        options_.use(kTol, work < kCheapWork && sample_.complete ? kTolerance / 10 : kTolerance);

    Em::Run run = has_init_ ? start_from_init() : chooses_ ? choose_k() : best_start(most_k_, {});
    // One step is kept for all rows.
    em_.improve(run, &sample_, tolerance, sample_.complete ? most_steps_ : most_steps_ - 1);
    if (!sample_.complete) finish_on_all_rows(run);
    const Structure structure =
        chooses_ ? judge_mixture(*run.mixture, sample_, choice_.is_settled) : Structure::kNone;
    Model model = describe(std::move(run));
    if (options_.use_if_given(kStability)) judge_stability(model);
    if (!chooses_) return model;
    model.facts.emplace_back("criterion", choice_.is_settled ? "bic" : "knee");
    report_structure(context_, structure, choice_.k == range().most && choice_.k > range().least, model);
    return model;
  }

 private:
  void finish_on_all_rows(Em::Run& run) const {
    // The first rows are a fair sample only of even weights, and of components that are not small.
    const size_t rows = data_.size() / kPartOfFirstStep;
    const double fewest = std::ranges::min(run.mixture->parameters().weights) * static_cast<double>(rows);
    if (data_.evenly_weighted() && rows >= 2 * sample_.size() && fewest >= kRowsPerComponent &&
        run.steps + 2 < most_steps_)
      em_.step_on_first(run, rows);
    em_.improve(run, nullptr, options_->given(kTol).value_or(kToleranceOnAllRows), most_steps_);
  }

  void judge_stability(Model& model) const {
    const auto refit = [&](PointSet rows, Random& random) -> std::unique_ptr<Clustering> {
      const size_t k = std::min(model.body->k(), rows.size());
      MixtureFit other(data_, options_, std::move(rows));
      other.random_ = Random(random.bits());
      other.restarts_ = restarts_;
      Em::Run run = other.best_start(k, {});
      other.em_.improve(run, &other.sample_, kTolerance, most_steps_);
      return std::move(run.mixture);
    };
    add_stability(context_, sample_, data_.count() / data_.weight(), refit, options_->seed, model);
  }

  KRange range() const {
    const size_t least = options_.use(kKMin, 1);
    return {least, options_.use(kKMax, std::max(kDefaultMostComponents, least))};
  }

  // A covariance from barely more rows than dimensions is nearly singular, and its likelihood a fluke.
  double least_rows() const {
    const auto depth = static_cast<double>(em_.gaussians().size());
    return covariance_ == Covariance::kFull ? 2 * depth + 4 : 5;
  }

  Array<double> scales(const PointSet& sample, bool with_categories) const {
    return overall_scales(data_.encoding(), sample, covariance_,
                          with_categories || gaussian_coordinates(data_.encoding()).empty());
  }

  // The ways to weigh the numbers that starts are tried from.
  std::vector<Array<double>> scalings(size_t k) const {
    std::vector<Array<double>> all{scales(sample_, false)};
    if (k == 1 || covariance_ == Covariance::kSpherical) return all;
    if (auto stretched = multimodal_scales(context_, em_, sample_, all.front(), k))
      all.push_back(std::move(*stretched));
    return all;
  }

  PointSet draw() {
    const size_t width = data_.width();
    const size_t for_each = kRowsPerComponent + (is_diagonal(covariance_) ? 0 : kRowsPerDimension * width);
    const size_t rows =
        std::max(std::min(std::clamp(most_k_ * for_each, kLeastSampleRows, 4 * kLeastSampleRows),
                          kSampleValues / width),
                 8 * most_k_);
    PointSet sample = draw_sample(data_, rows);
    if (sample.complete) return sample;
    const Projection scaling = scaling_by(scales(sample, false));
    scaling.apply(sample.points.data(), sample.size(), sample.points.data());
    return resample_by_error(data_, std::move(sample), scaling, most_k_, {rows}, random_);
  }

  Em::Run trial(const ScaledSample& scaled, const Matrix& centers, double error) const {
    Em::Run run = scaled.start(em_, centers, error);
    em_.improve(run, &sample_, kTrialTolerance, std::min(kTrialSteps, most_steps_ / 2));
    return run;
  }

  Em::Run start_from_init() {
    const ScaledSample scaled(sample_, scales(sample_, true));
    const Matrix start = scaled.scale(initial_centers(data_, *options_));
    const SearchResult found =
        restart_empty_centers(context_, scaled.points(), start, std::max(most_k_, start.rows()));
    return scaled.start(em_, found.centers, found.error);
  }

  // A component that has collapsed onto a few rows has a high likelihood and no worth.
  bool is_better(const Em::Run& run, const Em::Run& best) const {
    const auto rank = [&](const Em::Run& candidate) {
      const Array<double>& weights = candidate.mixture->parameters().weights;
      const double rows = *std::ranges::min_element(weights) * data_.evidence();
      return std::pair(candidate.mixture->k(), rows >= static_cast<double>(em_.gaussians().size()) + 1.5);
    };
    if (!best.mixture || rank(run) != rank(best)) return !best.mixture || rank(run) > rank(best);
    // Rounding must not decide, or units would.
    return run.log_likelihood > best.log_likelihood + 1e-7;
  }

  Em::Run best_start(size_t k, Em::Run best) {
    Array<double> errors;
    const auto try_start = [&](const ScaledSample& scaled, bool breathes) {
      SearchResult found = search_centers(context_, scaled.points(),
                                          {.k = k, .breathes = breathes, .tolerance = 1e-3}, random_);
      // Most restarts find the same clusters again.
      const auto is_same = [&](double error) { return std::abs(error - found.error) <= 1e-5 * error; };
      if (std::ranges::any_of(errors, is_same)) return found;
      errors.push_back(found.error);
      Em::Run run = trial(scaled, found.centers, found.error);
      if (is_better(run, best)) best = std::move(run);
      return found;
    };
    std::optional<ScaledSample> scaled;
    SearchResult last;
    for (Array<double>& scaling : scalings(k)) {
      const size_t restarts = scaled ? 1 : restarts_;
      scaled.emplace(sample_, std::move(scaling));
      last = try_start(*scaled, true);
      if (k == 1) return best;
      for (size_t restart = 1; restart < restarts; ++restart) try_start(*scaled, false);
      // The spread within these clusters is a better measure of each column.
      for (int round = 0; round < kRescalings && covariance_ != Covariance::kSpherical; ++round) {
        std::optional<Array<double>> within = scaled->scales_within(em_, last.centers);
        if (!within) break;
        scaled.emplace(sample_, std::move(*within));
        last = try_start(*scaled, true);
      }
    }
    if (covariance_ == Covariance::kTied) {
      // A shared covariance cannot work its way toward a small, remote group, as separate ones do.
      const Em separate(data_, sample_, Covariance::kDiagonal);
      Em::Run guide = scaled->start(separate, last.centers, last.error);
      separate.improve(guide, &sample_, kTrialTolerance, kTrialSteps);
      Em::Run run = trial(*scaled, scaled->scale(guide.mixture->centers()), last.error);
      if (is_better(run, best)) best = std::move(run);
    }
    if (data_.encoding().layout().has_categories() && !em_.gaussians().empty()) {
      scaled.emplace(sample_, scales(sample_, true));
      try_start(*scaled, true);
    }
    return best;
  }

  // A sample can support no more components than its own rows do.
  double evidence() const {
    return sample_.complete ? data_.evidence()
                            : std::min(data_.evidence(), static_cast<double>(sample_.size()));
  }

  double bic(size_t k, double log_likelihood, double rows) const {
    return data_.count() *
           (static_cast<double>(em_.free_parameters(k)) * std::log(rows) / rows - 2 * log_likelihood);
  }

  Em::Run choose_k() {
    em_.set_least_rows(least_rows());
    Em::Run best;
    em_.floors().set_choosing(true);
    for (Array<double>& scaling : scalings(most_k_)) try_each_k({sample_, std::move(scaling)}, best);
    em_.floors().set_choosing(false);
    const size_t lowest = best.mixture->k();
    choice_ = choose_components(k_scores_, lowest, most_k_);
    const size_t k = choice_.k;
    if (k != lowest) best = {};
    return k == 1 && best.mixture ? std::move(best) : best_start(k, std::move(best));
  }

  void try_each_k(const ScaledSample& scaled, Em::Run& best) {
    const KRange tried{std::min(range().least, most_k_), most_k_};
    const ErrorCurve curve = trace_error_curve(context_, scaled.points(),
                                               {tried, data_.width(), data_.evidence(), 0, true}, random_);
    const auto score = [&](const Em::Run& run) {
      return bic(run.mixture->k(), run.log_likelihood, evidence());
    };
    double lowest = HUGE_VAL;
    for (size_t i = 0, stale = 0; i < curve.scores.size(); ++i) {
      // Unless told how far to go, stop after a run of worse fits, but do try what k-means would choose.
      if (stale >= kPatience && !options_->given(kKMax) && i != curve.best) continue;
      Em::Run run = trial(scaled, curve.centers[i], curve.scores[i].loss);
      record(run.mixture->k(), run.log_likelihood, score(run));
      stale = score(run) < lowest ? 0 : stale + 1;
      lowest = std::min(lowest, score(run));
      const bool allowed = run.mixture->k() >= tried.least || !best.mixture;
      if (!best.mixture || (allowed && (score(run) < score(best) || best.mixture->k() < tried.least)))
        best = std::move(run);
    }
  }

  // Keeps the best fit for each k. Likelihoods are of points until describe() converts them.
  void record(size_t k, double log_likelihood, double score) {
    auto entry = std::ranges::find_if(k_scores_, [k](const KScore& other) { return other.k >= k; });
    if (entry == k_scores_.end() || entry->k != k)
      entry = k_scores_.insert(entry, {k, -log_likelihood, score});
    if (score < entry->score) *entry = {k, -log_likelihood, score};
  }

  Model describe(Em::Run run) {
    const Encoding& encoding = data_.encoding();
    context_.set_phase("describing clusters");
    ClusterTotals totals = measure_clusters(
        data_, *run.mixture,
        {.of_features = !encoding.is_affine(), .tally = [&](const Tile& tile, const double* losses) {
           double sum = 0;
           for (size_t i = 0; i < tile.count; ++i)
             sum += tile.weights[i] * (encoding.log_jacobian(tile.points + i * data_.width()) - losses[i]);
           return sum;
         }});
    const size_t k = run.mixture->k();
    const double log_likelihood = totals.tally / data_.weight();
    const double final_bic = bic(k, log_likelihood, data_.count());
    Model model = describe_clusters(data_, std::move(run.mixture), std::move(totals),
                                    has_init_ ? Numbering::kByLabel : Numbering::kByShare);
    model.facts = {{"log_likelihood", log_likelihood},
                   {"bic", final_bic},
                   {"iterations", run.steps},
                   {"converged", run.converged}};

    double jacobian = 0;
    for (size_t i = 0; i < sample_.size() && chooses_; ++i) {
      jacobian += sample_.weights[i] / data_.weight() * encoding.log_jacobian(sample_.points[i]);
    }
    for (KScore& entry : k_scores_) {
      entry.loss -= jacobian;
      entry.score = entry.score.value_or(0) - 2 * data_.count() * jacobian;
    }
    const bool is_exact = !chooses_ || (sample_.complete && !data_.input().estimated);
    if (is_exact) std::erase_if(k_scores_, [k](const KScore& entry) { return entry.k == k; });
    record(k, log_likelihood, is_exact ? final_bic : bic(k, run.log_likelihood + jacobian, evidence()));
    model.k_scores = std::move(k_scores_);
    return model;
  }

  const Dataset& data_;
  AppliedOptions& options_;
  Context& context_;
  Random random_;
  size_t most_steps_;
  Covariance covariance_;
  bool has_init_;
  bool chooses_;
  size_t most_k_;
  PointSet sample_;
  Em em_;
  size_t restarts_ = 1;
  ComponentCount choice_{};
  std::vector<KScore> k_scores_;
};

void check_gmm(const FitOptions& options, size_t features) {
  check_search_options(options, features);
  if (!is_diagonal(options[kCovariance]))
    require_covariance_width(features, R"(Use the option {"covariance": "diag"}, or fewer features.)");
}

// Starts from k-means, runs EM on a sample, then on all rows.
Model fit_gmm(const Dataset& data, AppliedOptions& options) { return MixtureFit(data, options).fit(); }

constexpr const OptionSpec* kOptions[] = {&kCovariance, &kInitOption, &kRestarts, &kMaxIter,
                                          &kTol,        &kKMin,       &kKMax,     &kStability};

}  // namespace

const Method gmm_fit{.name = "gmm",
                     .function = "gmm_fit",
                     .n = SecondArgument::count("number of components"),
                     .options = kOptions,
                     .work = fit_gmm,
                     .check = check_gmm,
                     .unconverged = kOutOfSteps};

}  // namespace pgu
