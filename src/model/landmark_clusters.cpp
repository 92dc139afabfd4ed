#include "model/landmark_clusters.h"

#include "base/product_limits.h"

namespace pgu {

LandmarkClusters::LandmarkClusters(Parameters parameters, const Poll& poll)
    : search_(std::move(parameters.landmarks), poll),
      labels_(search_.reordered(parameters.labels)),
      centers_(std::move(parameters.centers)),
      reaches_(std::move(parameters.reaches)) {
  for (const double reach : reaches_) longest_reach_ = std::max(longest_reach_, reach);
}

const BodyKind kLandmarkClustersKind(LandmarkClusters::kTag, LandmarkClusters::read);

std::unique_ptr<Body> LandmarkClusters::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  Parameters parameters;
  const size_t k = in.get_count(0, kMaxClusters);
  parameters.centers = in.get_matrix(k, encoding.width(), kMaxCoordinate);
  for (size_t label = 0; label < k; ++label) parameters.reaches.push_back(in.get_nonnegative());
  parameters.landmarks = in.get_matrix(in.get_count(k, kMaxModelBytes), encoding.width(), kMaxCoordinate);
  poll();
  parameters.labels = in.get_indexes(parameters.landmarks.rows(), k + 1);
  return std::make_unique<LandmarkClusters>(std::move(parameters), poll);
}

void LandmarkClusters::write(ByteWriter& out) const {
  out.put_rows(centers_);
  out.put_values(reaches_);
  out.put_rows(search_.points());
  out.put_values(labels_);
}

void LandmarkClusters::assign(const double* points, size_t count, uint32_t* labels, double* losses,
                              Scratch& /*scratch*/) const {
  const auto noise = static_cast<uint32_t>(k());
  Array<Neighbor> nearest(count);
  search_.nearest(points, count, 1, nearest.data(), longest_reach_);
  for (size_t i = 0; i < count; ++i) {
    const auto [index, squared] = nearest[i];
    const uint32_t label = index < labels_.size() ? labels_[index] : noise;
    labels[i] = label != noise && squared <= reaches_[label] ? label : noise;
    if (losses != nullptr) losses[i] = labels[i] != noise ? squared : 0;
  }
}

}  // namespace pgu
