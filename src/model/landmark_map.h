#pragma once

#include "model/body.h"
#include "neighbors/neighbor_search.h"

namespace pgu {

// The weights, summing to 1, with which its neighbors best rebuild a point (Roweis and Saul). They are the
// first values of `work` afterwards.
void rebuilding_weights(const double* point, const Matrix& landmarks, std::span<const Neighbor> neighbors,
                        Array<double>& work, const Poll& poll);

// Each landmark has coordinates. Any other point mixes those of its nearest landmarks, with the weights that
// rebuild it from them.
class LandmarkMap final : public DimensionReduction {
 public:
  static constexpr std::string_view kTag = "LMAP";
  // Scoring one row cannot be cancelled, and its work grows with the cube of this.
  static constexpr size_t kMostNeighbors = 100;

  // `neighbors` is at least 1.
  LandmarkMap(Matrix landmarks, const Matrix& coordinates, size_t neighbors, const Poll& poll);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return coordinates_.columns(); }
  size_t bytes() const override { return search_.points().bytes() + coordinates_.bytes(); }

  void project(const double* point, double* out, Scratch& scratch) const override;

 private:
  NeighborSearch search_;
  Matrix coordinates_;
  size_t neighbors_;
};

}  // namespace pgu
