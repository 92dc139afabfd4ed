#include "methods/kmeans/refine.h"

#include <cmath>

#include "kernels/distance.h"
#include "methods/kmeans/tuning.h"
#include "methods/kmeans/worst_rows.h"

namespace pgu {

Matrix projected_centers(const Encoding& encoding, Matrix centers) {
  for (size_t c = 0; c < centers.rows(); ++c) {
    // Opposite directions cancel. Any direction then does as well as another.
    if (!encoding.project_center(centers[c])) centers[c][0] = 1;
  }
  return centers;
}

Refinement::Refinement(const Dataset& data, size_t k, Matrix centers)
    : data_(data),
      k_(k),
      centers_(std::make_unique<Centers>(data.context(),
                                         projected_centers(data.encoding(), std::move(centers)))) {}

double Refinement::measure(double stray_error) {
  data_.context().set_pass("refining on all rows", ++passes_);
  Measure measure;
  if (std::isfinite(stray_error)) {
    measure.tally = [stray_error](const Tile& tile, const double* distances) {
      double sum = 0;
      for (size_t i = 0; i < tile.count; ++i) {
        const double error = tile.weights[i] * distances[i];
        if (error > stray_error) sum += error;
      }
      return sum;
    };
  }
  totals_ = {};
  totals_ = measure_clusters(data_, *centers_, measure);
  error_ = sum_of(totals_.squares);
  for (size_t c = 0; c < centers().rows(); ++c) {
    error_ += totals_.weights[c] * kernels::squared_distance(totals_.means[c], centers()[c], data_.width());
  }
  return totals_.tally;
}

Matrix Refinement::means(double& gain) const {
  const size_t width = data_.width();
  Matrix means = centers();
  for (size_t c = 0; c < means.rows(); ++c) {
    if (totals_.weights[c] == 0) continue;
    means.set_row(c, totals_.means[c]);
    if (!data_.encoding().project_center(means[c])) means.set_row(c, centers()[c]);
    gain += totals_.weights[c] * (kernels::squared_distance(totals_.means[c], centers()[c], width) -
                                  kernels::squared_distance(totals_.means[c], means[c], width));
  }
  return means;
}

void Refinement::overshoot(Matrix& means) const {
  for (size_t c = 0; c < means.rows(); ++c) {
    for (size_t j = 0; j < means.columns(); ++j) means[c][j] += kFurther * (means[c][j] - centers()[c][j]);
    if (!data_.encoding().project_center(means[c])) means.set_row(c, centers()[c]);
  }
}

Array<size_t> Refinement::empty_labels() const {
  Array<size_t> empty;
  for (size_t c = 0; c < k_; ++c) {
    if (c >= centers().rows() || totals_.weights[c] == 0) empty.push_back(c);
  }
  return empty;
}

// Restarts the empty clusters, and drops those for which no row is left.
Matrix Refinement::refill(const Matrix& centers, const Array<size_t>& empty, bool may_restart) {
  // Unit vectors of one direction may differ by rounding.
  const double same = data_.encoding().layout().metric() == Metric::kEuclidean ? 0 : 1e-28;
  const Matrix restarts = may_restart ? worst_rows(data_, centers, empty.size(), same) : Matrix();
  Matrix refilled(0, data_.width());
  for (size_t c = 0, next = 0; c < k_; ++c) {
    if (next == empty.size() || empty[next] != c) {
      refilled.append(centers[c]);
    } else if (next++ < restarts.rows()) {
      refilled.append(restarts[next - 1]);
    }
  }
  k_ = refilled.rows();
  return refilled;
}

void Refinement::move_to(Matrix centers) {
  centers_.reset();  // so that two sets of tables never take memory at once
  centers_ = std::make_unique<Centers>(data_.context(), std::move(centers));
}

bool Refinement::run(double tolerance, size_t steps) {
  double last_error = error_;
  for (size_t refills = 0;; ++steps_) {
    double gain = 0;
    Matrix next = means(gain);
    const Array<size_t> empty = empty_labels();
    if (empty.empty()) {
      // The first step is always taken: centers from a sample are not yet means of the rows.
      const bool settled = next == centers() || (steps_ > 0 && gain <= std::max(tolerance, 1e-15) * error_);
      if (settled || steps_ >= steps) return settled;
      // While many rows still drift, going past the means gets there in fewer passes. The last steps are
      // plain.
      if (tolerance > 0 && steps_ > 0 && steps_ + 2 < steps && error_ < last_error &&
          gain > 2 * tolerance * error_)
        overshoot(next);
      last_error = error_;
    } else {
      // The others wait a step. Moved toward rows that belong to no center yet, they would lose their own.
      next = refill(centers(), empty, ++refills <= kMostRefills);
    }
    move_to(std::move(next));
    measure();
  }
}

bool Refinement::step_unchecked() {
  if (!empty_labels().empty()) return false;
  double gain = 0;
  move_to(means(gain));
  error_ = std::max(error_ - gain, 0.0);
  totals_are_stale_ = true;
  return true;
}

Model Refinement::into_model(Numbering numbering) && {
  // Profiles that need a pass of their own can have exact totals from it.
  if (data_.encoding().layout().metric() == Metric::kHaversine ||
      (totals_are_stale_ && !data_.encoding().is_affine()))
    return center_model(data_, std::move(centers_), numbering);
  Model model = describe_clusters(data_, std::move(centers_), std::move(totals_), numbering);
  model.facts.emplace_back("sse", error_);
  if (totals_are_stale_) model.facts.emplace_back("estimated", true);
  return model;
}

Model center_model(const Dataset& data, std::unique_ptr<Clustering> centers, Numbering numbering) {
  const Encoding& encoding = data.encoding();
  const bool in_meters = encoding.layout().metric() == Metric::kHaversine;
  const auto error = [&](const Tile& tile, const double* squared) {
    double sum = 0;
    for (size_t i = 0; i < tile.count; ++i)
      sum += tile.weights[i] * (in_meters ? std::pow(encoding.distance(squared[i]), 2) : squared[i]);
    return sum;
  };
  ClusterTotals totals =
      measure_clusters(data, *centers, {.of_features = !encoding.is_affine(), .tally = error});
  const double sse = totals.tally;
  Model model = describe_clusters(data, std::move(centers), std::move(totals), numbering);
  model.facts.emplace_back("sse", sse);
  return model;
}

}  // namespace pgu
