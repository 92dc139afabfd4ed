#pragma once

#include "fit/method.h"
#include "neighbors/landmarks.h"

namespace pgu {

// The models of methods that work on landmarks, and keep them.

constexpr Option<size_t> kLandmarks = count_option("landmarks", 2, INT32_MAX);

constexpr Option<double> kMinSamples{count_option("min_samples", 1, INT32_MAX)};

constexpr Option<size_t> neighbors_option(std::optional<double> fallback = {}) {
  return count_option("neighbors", 1, 1000, fallback);
}

// What the options ask for. `most` lowers the default.
inline Landmarks::Plan landmark_plan(const Dataset& data, AppliedOptions& options, size_t most = SIZE_MAX) {
  return {options.use(kLandmarks, std::min(most, default_landmarks(data.width()))), options->seed};
}

struct LandmarkLabels {
  static constexpr uint32_t kNoise = UINT32_MAX;

  Array<uint32_t> labels;   // of the points; a label may be unused
  Array<double> reaches;    // a squared distance for each label
  bool keeps_noise = true;  // Whether a noise landmark makes the points nearest to it noise.
};

Model cluster_model(const Landmarks& landmarks, const Matrix& points, const LandmarkLabels& clusters,
                    bool converged = true);
// `axes` has a row for each dimension, and a column for each landmark.
Model projection_model(const Landmarks& landmarks, Matrix axes, size_t neighbors, bool converged);

}  // namespace pgu
