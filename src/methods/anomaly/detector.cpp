#include "methods/anomaly/detector.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/rows.h"
#include "linalg/dense.h"
#include "methods/anomaly/tuning.h"

namespace pgu::anomaly {

Detector::Detector(Matrix exemplars, MatrixOf<uint8_t> seats, Ellipsoid ellipsoid)
    : exemplars_(std::move(exemplars)),
      seats_(std::move(seats)),
      ellipsoid_(std::move(ellipsoid)),
      columns_(transposed(exemplars_)) {}

const BodyKind kDetectorKind(Detector::kTag, Detector::read);

std::unique_ptr<Body> Detector::read(ByteReader& in, const Encoding& encoding, const Poll& /*poll*/) {
  constexpr size_t kMostOfEach = 256;
  Matrix exemplars = in.get_matrix(in.get_count(1, kMostOfEach), encoding.width());
  const size_t seats_each = in.get_count(1, kMostOfEach);
  MatrixOf<uint8_t> seats(seats_each, in.get_count(1, kMostOfEach));
  for (uint8_t& seat : seats) {
    seat = in.get<uint8_t>();
    require_intact(seat < exemplars.rows(), "an index is out of range");
  }
  return std::make_unique<Detector>(std::move(exemplars), std::move(seats), Ellipsoid(in, encoding.width()));
}

void Detector::write(ByteWriter& out) const {
  out.put_rows(exemplars_);
  out.put_count(seats_.rows());
  out.put_count(seats_.columns());
  out.put_values(seats_);
  ellipsoid_.write(out);
}

double Detector::score(const double* point, bool leaves_out, Scratch& scratch) const {
  scratch.values.resize(k());
  double* distances = scratch.values.data();
  kernels::city_block_distances(columns_.data(), k(), columns_.rows(), point, distances);
  if (leaves_out) std::ranges::replace(scratch.values, 0.0, std::ranges::max(scratch.values));
  double distance = 0;
  for (size_t panel = 0; panel < seats_.columns(); ++panel) {
    double least = DBL_MAX;
    for (size_t seat = 0; seat < seats_.rows(); ++seat)
      least = std::min(least, distances[seats_[seat][panel]]);
    distance += least / static_cast<double>(seats_.columns());
  }
  // A product, in which the panels count twice: a row between two groups lies in the middle of the ellipsoid.
  return distance * std::sqrt(std::sqrt(1 + ellipsoid_.squared_distance(point, scratch)));
}

void Detector::anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                              const std::vector<bool>& /*normal*/, double* scores, Scratch& scratch) const {
  for (size_t i = 0; i < count; ++i) scores[i] = score(points + i * encoding.width(), false, scratch);
}

}  // namespace pgu::anomaly
