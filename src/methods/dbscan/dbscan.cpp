#include <cfloat>

#include "base/polled_sort.h"
#include "methods/all.h"
#include "methods/dbscan/dense_regions.h"
#include "neighbors/core_distances.h"

namespace pgu {
namespace {

constexpr double kDefaultMinSamples = 5;

// Most rows that a sample lacks are not needed, so more landmarks cost time only where they matter.
size_t default_limit(size_t width) {
  return default_landmarks(width) * std::clamp<size_t>(32 / (width + 1), 1, 10);
}

// The passes that check a sample against the other rows cost about three times its own fit, so a table of up
// to three samples is fitted whole.
size_t first_sample_rows(const Dataset& data, size_t limit) {
  const size_t sample = default_landmarks(data.width());
  if (data.size() <= std::min(limit, 3 * sample)) return limit;
  return std::min(sample, data.size() <= limit ? limit : (limit + 1) / 2);
}

// Half the way between the closest two landmarks, as a squared distance.
double half_least_gap(const Landmarks& landmarks) {
  Array<double> gaps(landmarks.size());
  landmarks.for_ranges([&](uint32_t first, uint32_t last) {
    MatrixOf<Neighbor> found(last - first, 2);
    landmarks.search().nearest(landmarks.point(first), last - first, 2, found.data());
    for (uint32_t i = first; i < last; ++i) gaps[i] = found[i - first][1].squared;
  });
  return landmarks.size() > 1 ? *std::ranges::min_element(gaps) / 4 : 1;
}

// Where the rising curve of core distances, over the rows, is farthest below its chord. The knee is looked
// for in the upper half, so that most rows are core rows.
double knee_squared_distance(const Landmarks& landmarks, double min_samples) {
  // At the knee for min_samples itself, chance gaps break thin clusters apart.
  const double rows = std::floor(1.5 * resolvable_rows(landmarks, min_samples));
  // Repeats say nothing of the gaps between points, so the rows must come from several.
  const double points = std::min(7.0, static_cast<double>(landmarks.size()) / kFewPoints * 2);
  const Array<double> squared =
      core_distances(landmarks, landmarks.weights(), std::max(rows, 2.0),
                     points < 2 ? HUGE_VAL : std::max(rows / std::floor(points), 1.0));
  Array<std::pair<double, double>> curve;
  curve.reserve(landmarks.size());
  for (size_t i = 0; i < landmarks.size(); ++i)
    curve.emplace_back(std::sqrt(squared[i]), landmarks.weights()[i]);
  polled_sort(landmarks.context(), curve, std::less());
  const double total = sum_of(landmarks.weights());
  const double rise = curve.back().first - curve.front().first;
  double knee = curve.back().first;
  double deepest = -HUGE_VAL;
  double passed = 0;
  for (const auto& [distance, weight] : curve) {
    passed += weight;
    const double depth = rise * (passed / total) - distance;
    if (2 * passed < total || depth < deepest) continue;
    deepest = depth;
    knee = distance;
  }
  // The margin keeps evenly spaced rows together, whichever way their distances were rounded.
  return knee > 0 ? knee * knee * (1 + 1e-6) : half_least_gap(landmarks);
}

// DBSCAN (Ester, Kriegel, Sander and Xu). A border row joins its nearest core row.
Model fit_dbscan(const Dataset& data, AppliedOptions& options) {
  const size_t limit = options.use(kLandmarks, default_limit(data.width()));
  const size_t drawn = first_sample_rows(data, limit);
  const Landmarks sample(data, {limit, options->seed, drawn});
  const Encoding& encoding = data.encoding();
  // A radius from a sample is wider than one from all rows, so the default count grows with it.
  const double min_samples = options.use(
      kMinSamples, options->distance ? kDefaultMinSamples
                                     : resolvable_rows(sample, kDefaultMinSamples * typical_repeats(sample)));
  const double radius =
      options->distance ? *options->distance : encoding.distance(knee_squared_distance(sample, min_samples));

  // Rows exactly one radius apart are neighbors, whichever way their distance was rounded.
  const CoreRows cores(sample, std::min(encoding.squared_distance(radius) * (1 + 1e-12), DBL_MAX),
                       min_samples);
  DenseRegions regions(cores);
  const bool settled = regions.settle(limit);
  if (settled && data.input().estimated && regions.sample_is_thin()) {
    data.context().notice("thin sample",
                          "the radius is small for a sample of the rows, so clusters may fall apart",
                          "Raise the radius, or the option \"rows\" of feature_sketch.");
  }

  Model model = cluster_model(sample, regions.points(), regions.clusters(), settled);
  model.facts.emplace_back("radius", radius);

  return model;
}

constexpr const OptionSpec* kOptions[] = {&kLandmarks, &kMinSamples, &kMetricOption};

}  // namespace

const Method dbscan_fit{.name = "dbscan",
                        .function = "dbscan_fit",
                        .n = {SecondArgument::Kind::kDistance, "radius"},
                        .options = kOptions,
                        .work = fit_dbscan,
                        .unconverged = {"the landmarks ran out, so clusters may be missing or split",
                                        "Raise the radius, or the option \"landmarks\"."}};

}  // namespace pgu
