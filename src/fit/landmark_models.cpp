#include "fit/landmark_models.h"

#include "base/error.h"
#include "fit/cluster_totals.h"
#include "kernels/product.h"
#include "linalg/dense.h"
#include "model/landmark_clusters.h"
#include "model/landmark_map.h"

namespace pgu {
namespace {

void add_facts(const Landmarks& landmarks, Model& model, bool converged) {
  model.facts = {{"iterations", 1}, {"converged", converged}, {"estimated", landmarks.past_limit()}};
}

}  // namespace

Model cluster_model(const Landmarks& landmarks, const Matrix& points, const LandmarkLabels& clusters,
                    bool converged) {
  const Dataset& data = landmarks.data();
  const size_t width = data.width();
  LandmarkClusters::Parameters parameters{Matrix(0, width)};
  Array<uint32_t> renamed(clusters.reaches.size(), LandmarkLabels::kNoise);
  Array<uint32_t> first_members;
  for (uint32_t i = 0; i < points.rows(); ++i) {
    const uint32_t label = clusters.labels[i];
    if (label == LandmarkLabels::kNoise || renamed[label] != LandmarkLabels::kNoise) continue;
    renamed[label] = static_cast<uint32_t>(first_members.size());
    first_members.push_back(i);
    parameters.reaches.push_back(clusters.reaches[label]);
  }
  const size_t k = first_members.size();
  if (k > kMaxClusters) {
    throw Error(
        Fault::kLimit, formatted("expected at most {} clusters, got {}", kMaxClusters, k),
        "Raise the option \"min_samples\", or the second argument: the radius or the least cluster size.");
  }
  require_storable_clusters(data, k);

  parameters.centers = Matrix(k, width);
  parameters.landmarks.reserve_rows(points.rows());
  for (size_t i = 0; i < points.rows() && k > 0; ++i) {
    landmarks.context().poll();
    const bool is_noise = clusters.labels[i] == LandmarkLabels::kNoise;
    if (is_noise && !clusters.keeps_noise) continue;
    parameters.landmarks.append(points[i]);
    parameters.labels.push_back(is_noise ? static_cast<uint32_t>(k) : renamed[clusters.labels[i]]);
  }
  auto body = std::make_unique<LandmarkClusters>(std::move(parameters), [&] { landmarks.context().poll(); });

  data.context().set_phase("describing clusters");
  // The search is dear, so one pass serves both the centers and the profiles.
  ClusterTotals totals =
      measure_clusters(data, *body, {.of_features = !data.encoding().is_affine(), .also_of_points = true});
  const Matrix means = take_point_means(totals, width);
  for (size_t label = 0; label < k; ++label) {
    Array<double> center(means[label], means[label + 1]);
    const bool has_mean = totals.weights[label] > 0 && data.encoding().project_center(center.data());
    body->set_center(label, has_mean ? center.data() : points[first_members[label]]);
  }
  Model model = describe_clusters(data, std::move(body), std::move(totals));
  add_facts(landmarks, model, converged);
  return model;
}

Model projection_model(const Landmarks& landmarks, Matrix axes, size_t neighbors, bool converged) {
  const double total = sum_of(landmarks.weights());
  for (size_t c = 0; c < axes.rows(); ++c) {
    landmarks.context().poll();
    const double mean = kernels::dot(axes[c], landmarks.weights().data(), landmarks.size()) / total;
    for (size_t i = 0; i < landmarks.size(); ++i) axes[c][i] -= mean;
    fix_sign(axes[c], landmarks.size());
  }
  Model model(
      landmarks.data().encoding(),
      std::make_unique<LandmarkMap>(landmarks.search().points(), transposed(axes),
                                    std::max<size_t>(neighbors, 1), [&] { landmarks.context().poll(); }));
  add_facts(landmarks, model, converged);
  return model;
}

}  // namespace pgu
