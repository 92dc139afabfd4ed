#include "fit/initial_centers.h"
#include "fit/stability.h"
#include "methods/all.h"
#include "methods/kmeans/balance.h"
#include "methods/kmeans/choose_k.h"
#include "methods/kmeans/cover.h"
#include "methods/kmeans/limits.h"
#include "methods/kmeans/reference.h"
#include "methods/kmeans/refine.h"
#include "methods/kmeans/search.h"
#include "methods/kmeans/search_options.h"
#include "methods/kmeans/subspace.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

enum class Effort : uint8_t { kFull, kQuick };
constexpr std::array<std::string_view, 2> kEffortNames = {"full", "quick"};
constexpr auto kEffort = choice_option<Effort>("effort", kEffortNames);

class KMeans {
 public:
  KMeans(const Dataset& data, AppliedOptions& options)
      : data_(data),
        options_(options),
        context_(data.context()),
        random_(options->seed),
        most_steps_(options.use(kMaxIter)),
        is_quick_(options.use_if_given(kEffort) == Effort::kQuick) {}

  Model fit() {
    for (const auto* amount : {&kMinSize, &kMaxSize, &kMaxRadius}) options_.use_if_given(*amount);
    options_.use_if_given(kBalance);
    const size_t asked = options_->n.value_or(options_->init_centers.rows());
    Model model =
        asked == 0 && !options_->given(kMaxRadius) ? choose_and_fit() : fit(std::max<size_t>(asked, 1));
    if (model.k_scores.empty()) model.k_scores = {{model.body->k(), sse_of(model), std::nullopt}};
    if (options_.use_if_given(kStability)) judge_stability(model);
    return model;
  }

 private:
  static double sse_of(const Model& model) { return *find_member(model.facts, "sse")->as<double>(); }

  Model fit(size_t asked) {
    context_.set_phase("searching for centers");
    random_ = Random(options_->seed);
    const bool has_init = options_->init_centers.rows() > 0;
    k_ = std::max(std::min(asked, data_.size()), options_->init_centers.rows());
    require_storable_clusters(data_, k_);
    tolerance_ = options_.use(kTol, default_tolerance());
    restarts_ = options_.use(kRestarts, default_restarts());
    const std::optional<SizeBounds> bounds =
        bounds_sizes(*options_) ? std::optional(size_bounds(data_, *options_, k_)) : std::nullopt;
    const Numbering numbering = has_init ? Numbering::kByLabel : Numbering::kByShare;
    // Plain steps on all rows would be wasted on clusters that are then made equal.
    if (bounds && k_ > 1 && (*options_)[kBalance]) {
      Matrix start = has_init ? initial_centers(data_, *options_) : search(nullptr, {}).centers;
      if (start.rows() == k_)
        return with_steps(
            center_model(data_, bound_sizes(data_, on_metric(std::move(start)), *bounds), numbering), 1,
            true);
    }
    if (has_init) {
      refinement_.emplace(data_, k_, initial_centers(data_, *options_));
      refinement_->measure();
    } else {
      find_centers();
    }
    if (skips_last_pass() && !bounds && refinement_->step_unchecked())
      return with_steps(std::move(*refinement_).into_model(numbering), 1, true);
    const bool converged = refinement_->run(tolerance_, most_steps_ - search_steps_);
    return with_steps(limited_model(bounds, numbering), refinement_->steps(), converged);
  }

  Model with_steps(Model model, size_t steps, bool converged) const {
    model.facts.emplace_back("iterations", std::clamp<size_t>(search_steps_ + steps, 1, most_steps_));
    model.facts.emplace_back("converged", converged);
    return model;
  }

  Matrix on_metric(Matrix centers) const { return projected_centers(data_.encoding(), std::move(centers)); }

  Model limited_model(std::optional<SizeBounds> bounds, Numbering numbering) {
    if (const std::optional<double> radius = options_->given(kMaxRadius))
      return center_model(
          data_, std::make_unique<Centers>(context_, cover_rows(data_, refinement_->centers(), *radius)),
          numbering);
    // Rows that are one point may have left fewer centers than were asked for.
    if (bounds) bounds = size_bounds(data_, *options_, refinement_->centers().rows());
    const auto is_within = [&](double weight) { return weight >= bounds->least && weight <= bounds->most; };
    if (!bounds || refinement_->centers().rows() == 1 ||
        std::ranges::all_of(refinement_->weights(), is_within))
      return std::move(*refinement_).into_model(numbering);
    return center_model(data_, bound_sizes(data_, refinement_->centers(), *bounds), numbering);
  }

  void judge_stability(Model& model) const {
    const size_t k = model.body->k();
    const auto refit = [&](const PointSet& rows, Random& random) -> std::unique_ptr<Clustering> {
      const SearchPlan plan{.k = std::min(k, rows.size()), .tolerance = kTolerance, .steps = most_steps_};
      Matrix centers = on_metric(search_centers(context_, rows, plan, random).centers);
      if (!bounds_sizes(*options_) || centers.rows() < std::max<size_t>(k, 2))
        return std::make_unique<Centers>(context_, std::move(centers));
      return bound_sizes(data_, rows, std::move(centers), size_bounds(data_, *options_, k));
    };
    const PointSet sample = draw_sample(
        data_, std::max(std::min(search_rows(k), kSampleValues / 2 / (data_.width() + 2)), 8 * k));
    add_stability(context_, sample, data_.count() / data_.weight(), refit, options_->seed, model);
  }

  size_t pass_work() const { return data_.size() * k_ * (data_.width() + 4); }
  bool has_dear_passes() const {
    return k_ >= kRegionalCenters && static_cast<double>(pass_work()) >= kDearPassWork;
  }

  // That pass would only count the rows of each cluster again.
  bool skips_last_pass() const {
    return is_quick_ && has_dear_passes() && !options_->given(kTol) && !options_->given(kMaxRadius);
  }

  double default_tolerance() const {
    // The first step is always taken, and none gains all of the error.
    if (is_quick_) return 1;
    return pass_work() <= kCheapStepWork ? 0 : has_dear_passes() ? kDearTolerance : kTolerance;
  }

  Model choose_and_fit() {
    auto [curve, structure] = choose_k();
    const bool has_elbow = curve.bend >= kLeastBend;
    if (const size_t k = curve.scores[curve.best].k; nearest_feasible_k(data_, *options_, k) != k)
      return fit(nearest_feasible_k(data_, *options_, k));
    Model model = fit(curve.scores[curve.best].k);
    const auto has_crumb = [&] {
      return std::ranges::any_of(model.clusters->labels(), [&](uint32_t label) {
        return model.clusters->share(label) < kLeastUsefulShare;
      });
    };
    while (!has_elbow && !bounds_sizes(*options_) && curve.best > 0 && has_crumb()) {
      prefer_knee(curve, curve.scores[curve.best].k - 1);
      model = fit(curve.scores[curve.best].k);
    }
    record_curve(curve, model);
    model.facts.emplace_back("criterion", has_elbow ? "elbow" : "knee");
    report_structure(context_, structure, k_ == range().most && k_ > range().least, model);
    return model;
  }

  KRange range() const {
    const size_t least = options_.use(kKMin, std::min<size_t>(2, options_->given(kKMax).value_or(2)));
    return {least, options_.use(kKMax, std::max(kDefaultMostClusters, least))};
  }

  // Breathing has little to move among few centers, where other starts do better. Large inputs get as many as
  // cost about a quarter of reading their rows.
  size_t default_restarts() const {
    if (is_quick_) return 1;
    if (data_.size() <= 32) return 3;
    const size_t reading = data_.size() * (data_.width() + 20);
    const size_t searching = search_rows(k_) * k_ * (data_.width() + 4);
    return std::min(1 + reading / (4 * searching), kMostRestarts);
  }

  // A subspace pays where points are wide and passes dear.
  std::optional<Subspace> subspace_for(size_t k, size_t width, const Importance& importance) const {
    const size_t values = std::min(search_rows(k), data_.size()) * data_.width();
    if (data_.width() < 2 * width || (values <= kSampleValues && values * k <= kSubspaceWork))
      return std::nullopt;
    return Subspace(data_, width, importance);
  }

  std::pair<ErrorCurve, Structure> choose_k() const {
    context_.set_phase("choosing the number of clusters");
    // Draws of its own, so that the model is the one that naming the chosen k would give.
    Random random(options_->seed);
    const size_t top = std::min(curve_top(range()), data_.size());
    const std::optional<Subspace> subspace = subspace_for(top, kCurveWidth, {});
    const Projection projection = subspace ? subspace->projection() : Projection();
    const size_t width = subspace ? subspace->width() : data_.width();
    const size_t rows = std::max(std::min(search_rows(top), kSampleValues / (width + 16) / 2), 16 * top);
    PointSet sample = draw_sample(data_, rows, projection);
    if (!sample.complete)
      sample = resample_by_error(data_, std::move(sample), projection, top, {rows, projection}, random);
    const double remainder = subspace ? subspace->remainder() * data_.weight() : 0;
    ErrorCurve curve =
        trace_error_curve(context_, sample, {range(), data_.width(), data_.evidence(), remainder}, random);
    // The last clusters of a curve have not settled, which can look like an elbow. It must show again on a
    // longer one.
    if (const size_t k = curve.scores[curve.best].k; curve.bend >= kLeastBend && k * kRoomPastElbow > top) {
      const CurvePlan longer{{k, 2 * k}, data_.width(), data_.evidence(), remainder};
      curve.bend = std::min(curve.bend, trace_error_curve(context_, sample, longer, random).bends.front());
    }
    sample = {};
    if (curve.bend < kLeastBend) prefer_few(curve);
    if (curve.bend < kLeastBend) prefer_knee(curve, kFewClusters);
    const Structure structure = judge_structure(data_, projection, curve.scores[curve.best].k,
                                                curve.bend >= kSharpBend, options_->seed);
    // Where it is allowed, one cluster says that there is none.
    if (structure == Structure::kNone && range().least == 1) {
      curve.bend = 0;
      prefer_knee(curve, 1);
    }
    return {std::move(curve), structure};
  }

  struct Found {
    Matrix centers;
    double error;  // an estimate for all rows
    bool saw_all;
  };

  Found search(const Matrix* start, const Importance& importance) {
    const std::optional<Subspace> subspace =
        subspace_for(k_, k_ <= kSearchWidth / 4 ? kSearchWidth / 2 : kSearchWidth, importance);
    const Projection projection = subspace ? subspace->projection() : Projection();
    const size_t width = subspace ? subspace->width() : data_.width();
    SearchPlan plan{.k = k_,
                    .restarts = restarts_,
                    .breathes = !is_quick_,
                    .start = start,
                    .tolerance = is_quick_ ? kQuickTolerance : tolerance_ / 10,
                    .steps = (most_steps_ + 1) / 2};
    size_t rows = search_rows(k_);
    // A prefix of a sample by weight or importance would lose the rows that it was drawn to keep.
    if (!importance.measure && data_.evenly_weighted()) {
      plan.rows = rows;
      rows = std::min<size_t>(subspace ? 3 * rows : 8 * rows, std::max(rows, kMostPolishRows));
    }
    // It may take as much memory as the totals of the centers will.
    const size_t values = std::max((k_ >= kManyCenters ? 2 : 1) * kSampleValues, 3 * k_ * data_.width());
    rows = std::max(std::min(rows, values / (width + 2)), 8 * k_);
    if (k_ >= kRegionalCenters && !is_quick_ && subspace) plan.rows = SIZE_MAX;
    const PointSet sample = draw_sample(data_, rows, projection, importance);
    Matrix projected_start;
    if (start != nullptr && subspace) {
      projected_start = Matrix(start->rows(), width);
      projection.apply(start->data(), start->rows(), projected_start.data());
      plan.start = &projected_start;
    }
    SearchResult result = search_centers(context_, sample, plan, random_);
    search_steps_ = std::min(result.steps, most_steps_ - 1);
    if (!subspace)
      return {std::move(result.centers), result.error, sample.complete && plan.rows >= sample.size()};
    return {subspace->lift(result.centers), result.error + subspace->remainder() * data_.weight(), false};
  }

  void find_centers() {
    if (k_ == 1 || (k_ == data_.size() && data_.encoding().layout().metric() == Metric::kEuclidean)) {
      Matrix rows = draw_sample(data_, k_).points;
      rows.resize_rows(k_);
      refinement_.emplace(data_, k_, std::move(rows));
      refinement_->measure();
      return;
    }
    Found found = search(nullptr, {});
    refinement_.emplace(data_, k_, std::move(found.centers));
    if (found.saw_all) {
      refinement_->measure();
      return;
    }
    const double stray_error =
        refinement_->measure(kStrayFactor * found.error / static_cast<double>(data_.size()));
    if (is_quick_ || stray_error * static_cast<double>(k_) <= kStrayShare * refinement_->error()) return;
    const Matrix centers = refinement_->centers();
    const Importance importance = importance_of_error(data_, centers, refinement_->error());
    refinement_.reset();
    refinement_.emplace(data_, k_, search(centers.rows() == k_ ? &centers : nullptr, importance).centers);
    refinement_->measure();
  }

  void record_curve(ErrorCurve& curve, Model& model) const {
    const double sse = sse_of(model);
    // Estimates are brought in line with the one error that is known, which also turns chords into meters.
    const double estimate = curve.scores[curve.best].loss;
    if ((!curve.is_exact || data_.encoding().layout().metric() != Metric::kEuclidean) && estimate > 0 &&
        sse > 0) {
      for (KScore& score : curve.scores) score.loss *= sse / estimate;
    }
    curve.scores[curve.best].loss = sse;
    model.k_scores = std::move(curve.scores);
  }

  const Dataset& data_;
  AppliedOptions& options_;
  Context& context_;
  Random random_;
  size_t most_steps_;
  bool is_quick_;
  size_t k_ = 0;
  size_t restarts_ = 1;
  double tolerance_ = 0;
  size_t search_steps_ = 0;
  std::optional<Refinement> refinement_;
};

// Searches on a sample, then refines on all rows.
Model fit_kmeans(const Dataset& data, AppliedOptions& options) { return KMeans(data, options).fit(); }

constexpr const OptionSpec* kOptions[] = {&kMetricOption, &kInitOption, &kRestarts, &kMaxIter, &kTol,
                                          &kKMin,         &kKMax,       &kEffort,   &kBalance, &kMinSize,
                                          &kMaxSize,      &kMaxRadius,  &kStability};

void check_kmeans(const FitOptions& options, size_t features) {
  check_search_options(options, features);
  check_limits(options);
}

}  // namespace

const Method kmeans_agg{.name = "kmeans",
                        .function = "kmeans_agg",
                        .n = SecondArgument::count("number of clusters"),
                        .options = kOptions,
                        .work = fit_kmeans,
                        .check = check_kmeans,
                        .unconverged = kOutOfSteps};

}  // namespace pgu
