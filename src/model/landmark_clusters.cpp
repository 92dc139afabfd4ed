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

std::unique_ptr<Body> LandmarkClusters::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  Parameters parameters;
  const size_t k = in.get_count(0, kMaxClusters);
  parameters.centers = read_bounded_rows(in, k, encoding.width());
  for (size_t label = 0; label < k; ++label) parameters.reaches.push_back(in.get_nonnegative());
  parameters.landmarks = read_landmark_points(in, encoding, k);
  poll();
  parameters.labels = in.get_indexes(parameters.landmarks.rows(), k + 1);
  return std::make_unique<LandmarkClusters>(std::move(parameters), poll);
}

void LandmarkClusters::write(ByteWriter& out) const {
  out.put_count(k());
  out.put_values(centers_);
  out.put_values(reaches_);
  write_landmark_points(search_.points(), out);
  out.put_values(labels_);
}

void LandmarkClusters::assign(const double* points, size_t count, uint32_t* labels, double* losses,
                              Scratch& /*scratch*/) const {
  const auto noise = static_cast<uint32_t>(k());
  std::vector<Neighbor> nearest(count);
  search_.nearest(points, count, 1, nearest.data(), longest_reach_);
  for (size_t i = 0; i < count; ++i) {
    const auto [index, squared] = nearest[i];
    const uint32_t label = index < labels_.size() ? labels_[index] : noise;
    labels[i] = label != noise && squared <= reaches_[label] ? label : noise;
    if (losses != nullptr) losses[i] = labels[i] != noise ? squared : 0;
  }
}

}  // namespace pgu
