#include "fit/gmm/gmm.h"

#include <cmath>

#include "fit/cluster_totals.h"
#include "fit/gmm/starts.h"
#include "fit/initial_centers.h"

namespace pgu {
namespace {

constexpr size_t kDefaultSteps = 300;
constexpr size_t kSampleValues = 1000000;
// Enough to tell starts, and numbers of components, apart.
constexpr double kTrialTolerance = 3e-4;
constexpr size_t kTrialSteps = 40;

class MixtureFit {
 public:
  MixtureFit(const Dataset& data, const FitOptions& options)
      : data_(data),
        options_(options),
        context_(data.context()),
        random_(options.seed),
        most_steps_(options.max_iter.value_or(kDefaultSteps)),
        has_init_(options.init_centers.rows() > 0),
        chooses_(!has_init_ && !options.n),
        most_k_(
            std::min(chooses_ ? range().most : options.n.value_or(options.init_centers.rows()), data.size())),
        sample_(draw()),
        em_(data, sample_, options.covariance) {}

  Model fit() {
    if (chooses_)
      most_k_ =
          std::clamp<size_t>(static_cast<size_t>(std::min(data_.evidence() / least_rows(), 1e9)), 1, most_k_);
    const Reservation memory = em_.reserve(most_k_);
    const double work = static_cast<double>(sample_.size() * em_.free_parameters(most_k_));
    restarts_ = options_.restarts.value_or(work < 2e6 && !chooses_ ? 4 : 1);
    const double tolerance = options_.tol.value_or(work < 2e6 && sample_.complete ? 1e-5 : 1e-4);

    Em::Run run = has_init_ ? start_from_init() : chooses_ ? choose_k() : best_start(most_k_, {});
    // One step is kept for all rows.
    em_.improve(run, &sample_, tolerance, sample_.complete ? most_steps_ : most_steps_ - 1);
    if (!sample_.complete) em_.improve(run, nullptr, options_.tol.value_or(3e-4), most_steps_);
    Model model = describe(std::move(run));
    model.options = {{"covariance", kCovarianceNames[static_cast<size_t>(options_.covariance)]},
                     {"restarts", restarts_},
                     {"max_iter", most_steps_},
                     {"tol", tolerance}};
    if (chooses_) {
      model.facts.emplace_back("criterion", "bic");
      model.options.emplace_back("k_min", range().least);
      model.options.emplace_back("k_max", range().most);
    }
    return model;
  }

 private:
  KRange range() const {
    const size_t least = options_.k_min.value_or(1);
    return {least, options_.k_max.value_or(std::max<size_t>(20, least))};
  }

  // A covariance from barely more rows than dimensions is nearly singular, and its likelihood a fluke.
  double least_rows() const {
    const auto depth = static_cast<double>(em_.gaussians().size());
    return options_.covariance == Covariance::kFull ? 2 * depth + 4 : 5;
  }

  std::vector<double> scales(const PointSet& sample, bool with_categories) const {
    return overall_scales(data_.encoding(), sample, options_.covariance,
                          with_categories || gaussian_coordinates(data_.encoding()).empty());
  }

  // The ways to weigh the numbers that starts are tried from.
  std::vector<std::vector<double>> scalings(size_t k) const {
    std::vector<std::vector<double>> all{scales(sample_, false)};
    if (k == 1 || options_.covariance == Covariance::kSpherical) return all;
    if (auto stretched = lump_scales(context_, em_, sample_, all.front(), k))
      all.push_back(std::move(*stretched));
    return all;
  }

  PointSet draw() {
    const size_t width = data_.width();
    const size_t for_each = is_diagonal(options_.covariance) ? 512 : 512 + 32 * width;
    const size_t rows = std::max(
        std::min(std::clamp<size_t>(most_k_ * for_each, 8192, 32768), kSampleValues / width), 8 * most_k_);
    PointSet sample = draw_sample(data_, rows);
    if (sample.complete) return sample;
    std::optional<ScaledSample> scaled(std::in_place, context_, sample, scales(sample, false));
    SearchResult rough = search_centers(
        context_, scaled->points(), {.k = most_k_, .breathes = false, .tolerance = 1, .steps = 1}, random_);
    const Importance importance =
        importance_of_error(data_, std::move(rough.centers), rough.error, scaled->shortening());
    scaled.reset();
    sample = {};
    return draw_sample(data_, rows, {}, importance);
  }

  Em::Run trial(const ScaledSample& scaled, const Matrix& centers, double error) const {
    Em::Run run = scaled.start(em_, centers, error);
    em_.improve(run, &sample_, kTrialTolerance, std::min(kTrialSteps, most_steps_ / 2));
    return run;
  }

  Em::Run start_from_init() {
    const ScaledSample scaled(context_, sample_, scales(sample_, true));
    const Matrix start = scaled.scale(initial_centers(data_, options_));
    const SearchResult found =
        restart_empty_centers(context_, scaled.points(), start, std::max(most_k_, start.rows()));
    return scaled.start(em_, found.centers, found.error);
  }

  // A component that has collapsed onto a few rows has a high likelihood and no worth.
  bool is_better(const Em::Run& run, const Em::Run& best) const {
    const auto rank = [&](const Em::Run& candidate) {
      const std::vector<double>& weights = candidate.mixture->parameters().weights;
      const double rows = *std::min_element(weights.begin(), weights.end()) * data_.evidence();
      return std::pair(candidate.mixture->k(), rows >= static_cast<double>(em_.gaussians().size()) + 1.5);
    };
    if (!best.mixture || rank(run) != rank(best)) return !best.mixture || rank(run) > rank(best);
    // Rounding must not decide, or units would.
    return run.log_likelihood > best.log_likelihood + 1e-7;
  }

  Em::Run best_start(size_t k, Em::Run best) {
    constexpr int kRescalings = 2;
    std::vector<double> errors;
    const auto try_start = [&](const ScaledSample& scaled, bool breathes) {
      SearchResult found = search_centers(context_, scaled.points(),
                                          {.k = k, .breathes = breathes, .tolerance = 1e-3}, random_);
      // Most restarts find the same clusters again.
      const auto is_same = [&](double error) { return std::abs(error - found.error) <= 1e-5 * error; };
      if (std::any_of(errors.begin(), errors.end(), is_same)) return found;
      errors.push_back(found.error);
      Em::Run run = trial(scaled, found.centers, found.error);
      if (is_better(run, best)) best = std::move(run);
      return found;
    };
    std::optional<ScaledSample> scaled;
    SearchResult last;
    for (std::vector<double>& scaling : scalings(k)) {
      const size_t restarts = scaled ? 1 : restarts_;
      scaled.emplace(context_, sample_, std::move(scaling));
      last = try_start(*scaled, true);
      if (k == 1) return best;
      for (size_t restart = 1; restart < restarts; ++restart) try_start(*scaled, false);
      // The spread within these clusters is a better measure of each column.
      for (int round = 0; round < kRescalings && options_.covariance != Covariance::kSpherical; ++round) {
        std::optional<std::vector<double>> within = scaled->scales_within(em_, last.centers);
        if (!within) break;
        scaled.emplace(context_, sample_, std::move(*within));
        last = try_start(*scaled, true);
      }
    }
    if (options_.covariance == Covariance::kTied) {
      // A shared covariance cannot work its way toward a small, remote group, as separate ones do.
      const Em separate(data_, sample_, Covariance::kDiagonal);
      Em::Run guide = scaled->start(separate, last.centers, last.error);
      separate.improve(guide, &sample_, kTrialTolerance, kTrialSteps);
      Em::Run run = trial(*scaled, scaled->scale(guide.mixture->centers()), last.error);
      if (is_better(run, best)) best = std::move(run);
    }
    if (data_.encoding().layout().has_categories() && !em_.gaussians().empty()) {
      scaled.emplace(context_, sample_, scales(sample_, true));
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
    for (std::vector<double>& scaling : scalings(most_k_))
      try_each_k({context_, sample_, std::move(scaling)}, best);
    em_.floors().set_choosing(false);
    const size_t k = best.mixture->k();
    return k == 1 ? std::move(best) : best_start(k, std::move(best));
  }

  void try_each_k(const ScaledSample& scaled, Em::Run& best) {
    constexpr size_t kPatience = 4;
    const KRange tried{std::min(range().least, most_k_), most_k_};
    const ErrorCurve curve = trace_error_curve(context_, scaled.points(),
                                               {tried, data_.width(), data_.evidence(), 0, true}, random_);
    const auto score = [&](const Em::Run& run) {
      return bic(run.mixture->k(), run.log_likelihood, evidence());
    };
    double lowest = HUGE_VAL;
    for (size_t i = 0, stale = 0; i < curve.scores.size(); ++i) {
      // Unless told how far to go, stop after a run of worse fits, but do try what k-means would choose.
      if (stale >= kPatience && !options_.k_max && i != curve.best) continue;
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
    auto entry =
        std::find_if(k_scores_.begin(), k_scores_.end(), [k](const KScore& other) { return other.k >= k; });
    if (entry == k_scores_.end() || entry->k != k)
      entry = k_scores_.insert(entry, {k, -log_likelihood, score});
    if (score < entry->score) *entry = {k, -log_likelihood, score};
  }

  Model describe(Em::Run run) {
    const Encoding& encoding = data_.encoding();
    context_.set_phase("describing clusters");
    ClusterTotals totals = measure_clusters(
        data_, *run.mixture, {.tally = [&](const Tile& tile, const double* losses) {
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
    const bool is_exact = !chooses_ || (sample_.complete && !data_.census().estimated);
    if (is_exact) std::erase_if(k_scores_, [k](const KScore& entry) { return entry.k == k; });
    record(k, log_likelihood, is_exact ? final_bic : bic(k, run.log_likelihood + jacobian, evidence()));
    model.k_scores = std::move(k_scores_);
    return model;
  }

  const Dataset& data_;
  const FitOptions& options_;
  Context& context_;
  Random random_;
  size_t most_steps_;
  bool has_init_;
  bool chooses_;
  size_t most_k_;
  PointSet sample_;
  Em em_;
  size_t restarts_ = 1;
  std::vector<KScore> k_scores_;
};

}  // namespace

Model fit_gmm(const Dataset& data, const FitOptions& options) {
  require_fittable_width(options, data.width());
  return MixtureFit(data, options).fit();
}

}  // namespace pgu
