#include "fit/kmeans/kmeans.h"

#include "fit/initial_centers.h"
#include "fit/kmeans/choose_k.h"
#include "fit/kmeans/refine.h"
#include "fit/kmeans/search.h"
#include "fit/kmeans/subspace.h"

namespace pgu {
namespace {

constexpr size_t kDefaultSteps = 300;
constexpr size_t kSampleValues = 2000000;

class KMeans {
 public:
  KMeans(const Dataset& data, const FitOptions& options)
      : data_(data),
        options_(options),
        context_(data.context()),
        random_(options.seed),
        most_steps_(options.max_iter.value_or(kDefaultSteps)) {}

  Model fit() {
    const bool has_init = options_.init_centers.rows() > 0;
    std::optional<ErrorCurve> curve;
    if (!has_init && !options_.n) curve = choose_k();
    const size_t asked =
        curve ? curve->scores[curve->best].k : options_.n.value_or(options_.init_centers.rows());
    k_ = std::max(std::min(asked, data_.size()), options_.init_centers.rows());
    const Reservation memory = reserve_clusters(data_, k_);
    // Where steps cost next to nothing, they go on until no row moves.
    tolerance_ = options_.tol.value_or(data_.size() * k_ * (data_.width() + 4) <= 4000000 ? 0 : 1e-4);
    restarts_ = options_.restarts.value_or(default_restarts());

    if (has_init) {
      refinement_.emplace(data_, k_, initial_centers(data_, options_));
      refinement_->measure();
    } else {
      find_centers();
    }
    const bool converged = refinement_->run(tolerance_, most_steps_ - search_steps_);
    const size_t steps = std::min(search_steps_ + refinement_->steps(), most_steps_);
    Model model = std::move(*refinement_).into_model(has_init ? Numbering::kByLabel : Numbering::kByShare);
    model.facts.emplace_back("iterations", std::max<size_t>(steps, 1));
    model.facts.emplace_back("converged", converged);
    model.options = {{"restarts", restarts_}, {"max_iter", most_steps_}, {"tol", tolerance_}};
    record_curve(curve, model);
    return model;
  }

 private:
  KRange range() const {
    const size_t least = options_.k_min.value_or(std::min<size_t>(2, options_.k_max.value_or(2)));
    return {least, options_.k_max.value_or(std::max<size_t>(100, least))};
  }

  // Breathing has little to move among few centers, where other starts do better. Large inputs get as many as
  // cost about a quarter of reading their rows.
  size_t default_restarts() const {
    if (data_.size() <= 32) return 3;
    const size_t reading = data_.size() * (data_.width() + 20);
    const size_t searching = search_rows(k_) * k_ * (data_.width() + 4);
    return std::min<size_t>(1 + reading / (4 * searching), 4);
  }

  // A subspace pays where points are wide and passes dear.
  std::optional<Subspace> subspace_for(size_t k, size_t width, const Importance& importance) const {
    const size_t values = std::min(search_rows(k), data_.size()) * data_.width();
    if (data_.width() < 2 * width || (values <= kSampleValues && values * k <= 20000000)) return std::nullopt;
    return Subspace(data_, width, importance);
  }

  ErrorCurve choose_k() const {
    // Draws of its own, so that the model is the one that naming the chosen k would give.
    Random random(options_.seed);
    const size_t top = std::min(curve_top(range()), data_.size());
    const std::optional<Subspace> subspace = subspace_for(top, 96, {});
    const Shortening shortening = subspace ? subspace->shortening() : Shortening();
    const size_t width = subspace ? subspace->width() : data_.width();
    const size_t rows = std::max(std::min(search_rows(top), kSampleValues / (width + 16) / 2), 16 * top);
    PointSet sample = draw_sample(data_, rows, shortening);
    if (!sample.complete) {
      SearchResult rough =
          search_centers(context_, sample, {.k = top, .breathes = false, .tolerance = 1, .steps = 1}, random);
      sample = {};
      sample = draw_sample(data_, rows, shortening,
                           importance_of_error(data_, std::move(rough.centers), rough.error, shortening));
    }
    const double remainder = subspace ? subspace->remainder() * data_.weight() : 0;
    return trace_error_curve(context_, sample, {range(), data_.width(), data_.evidence(), remainder}, random);
  }

  struct Found {
    Matrix centers;
    double error;  // an estimate for all rows
    bool saw_all;
  };

  Found search(const Matrix* start, const Importance& importance) {
    const std::optional<Subspace> subspace = subspace_for(k_, k_ <= 16 ? 32 : 64, importance);
    const Shortening shortening = subspace ? subspace->shortening() : Shortening();
    const size_t width = subspace ? subspace->width() : data_.width();
    SearchPlan plan{.k = k_,
                    .restarts = restarts_,
                    .start = start,
                    .tolerance = tolerance_ / 10,
                    .steps = (most_steps_ + 1) / 2};
    size_t rows = search_rows(k_);
    // A prefix of a sample by weight or importance would lose the rows that it was drawn to keep.
    if (!importance.measure && data_.evenly_weighted()) {
      plan.rows = rows;
      rows = std::min<size_t>(subspace ? 3 * rows : 8 * rows, std::max<size_t>(rows, 131072));
    }
    // With many centers a pass over all rows is dear, and a larger sample saves several.
    rows = std::max(std::min(rows, (k_ >= 128 ? 2 : 1) * kSampleValues / (width + 2)), 8 * k_);
    const PointSet sample = draw_sample(data_, rows, shortening, importance);
    Matrix short_start;
    if (start != nullptr && subspace) {
      short_start = Matrix(start->rows(), width);
      shortening.apply(start->data(), start->rows(), short_start.data());
      plan.start = &short_start;
    }
    SearchResult result = search_centers(context_, sample, plan, random_);
    search_steps_ = std::min(result.steps, most_steps_ - 1);
    if (!subspace)
      return {std::move(result.centers), result.error, sample.complete && plan.rows >= sample.size()};
    return {subspace->lift(result.centers), result.error + subspace->remainder() * data_.weight(), false};
  }

  void find_centers() {
    if (k_ == 1 || (k_ == data_.size() && data_.encoding().is_affine())) {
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
    // Rows far worse served than the average may be a cluster that the sample missed, if they are worth a
    // center.
    constexpr double kStrayFactor = 25;
    const double stray_error =
        refinement_->measure(kStrayFactor * found.error / static_cast<double>(data_.size()));
    if (stray_error * static_cast<double>(k_) <= 0.1 * refinement_->error()) return;
    const Matrix centers = refinement_->centers();
    const Importance importance = importance_of_error(data_, centers, refinement_->error());
    refinement_.reset();
    refinement_.emplace(data_, k_, search(centers.rows() == k_ ? &centers : nullptr, importance).centers);
    refinement_->measure();
  }

  void record_curve(std::optional<ErrorCurve>& curve, Model& model) const {
    const double sse = *find_member(model.facts, "sse")->as<double>();
    if (!curve) {
      model.k_scores = {{model.body->k(), sse, std::nullopt}};
      return;
    }
    // Estimates are brought in line with the one error that is known, which also turns chords into meters.
    const double estimate = curve->scores[curve->best].loss;
    if ((!curve->is_exact || data_.encoding().layout().metric() != Metric::kEuclidean) && estimate > 0 &&
        sse > 0) {
      for (KScore& score : curve->scores) score.loss *= sse / estimate;
    }
    curve->scores[curve->best].loss = sse;
    model.k_scores = std::move(curve->scores);
    model.facts.emplace_back("criterion", "elbow");
    model.options.emplace_back("k_min", range().least);
    model.options.emplace_back("k_max", range().most);
  }

  const Dataset& data_;
  const FitOptions& options_;
  Context& context_;
  Random random_;
  size_t most_steps_;
  size_t k_ = 0;
  size_t restarts_ = 1;
  double tolerance_ = 0;
  size_t search_steps_ = 0;
  std::optional<Refinement> refinement_;
};

}  // namespace

Model fit_kmeans(const Dataset& data, const FitOptions& options) { return KMeans(data, options).fit(); }

}  // namespace pgu
