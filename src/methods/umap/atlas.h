#pragma once

#include "model/body.h"
#include "neighbors/cell_index.h"

namespace pgu {

// A map that keeps a short code and a place for each of its rows. One of those rows gets its own place back.
// Any other is put where most of its nearest rows lie.
class Atlas final : public DimensionReduction {
 public:
  static constexpr std::string_view kTag = "ATLS";
  static constexpr size_t kMostDimensions = 100;
  static constexpr size_t kMostDepth = 128;  // of a code

  // `places` has a row for each position in the index.
  Atlas(Frame frame, CellIndex index, MatrixOf<float> places, Metric metric)
      : frame_(std::move(frame)), index_(std::move(index)), places_(std::move(places)), metric_(metric) {}
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);
  static size_t bytes_per_row(size_t width, size_t dimensions);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return places_.columns(); }
  size_t bytes() const override;

  void project(const double* point, double* out, Scratch& scratch) const override;

 private:
  class Search;

  void settle(std::span<const uint32_t> neighbors, std::span<const float> weights, double* out) const;

  Frame frame_;
  CellIndex index_;
  MatrixOf<float> places_;
  Metric metric_;
};

}  // namespace pgu
