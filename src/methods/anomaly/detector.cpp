#include "methods/anomaly/detector.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "kernels/distance.h"
#include "methods/anomaly/tuning.h"

namespace pgu::anomaly {

Detector::Detector(Matrix exemplars, MatrixOf<uint8_t> seats, Ellipsoid ellipsoid)
    : exemplars_(std::move(exemplars)),
      seats_(std::move(seats)),
      ellipsoid_(std::move(ellipsoid)),
      across_lanes_(Panels<double>::of_rows(exemplars_.data(), exemplars_.rows(), exemplars_.columns())),
      no_ceiling_(PanelsView<double>::padded(exemplars_.rows()), DBL_MAX),
      no_weights_(no_ceiling_.size()) {}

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

double Detector::score(const Encoding& encoding, const double* point, bool leaves_out,
                       Scratch& scratch) const {
  const size_t panels = seats_.columns();
  scratch.values.resize(no_ceiling_.size() + panels);
  double* squared = scratch.values.data();
  double* nearest = squared + no_ceiling_.size();
  double unused = 0;
  kernels::capped_distances(across_lanes_.view(), point, 1, no_ceiling_.data(), no_weights_.data(), squared,
                            0, &unused);
  if (leaves_out) std::replace(squared, squared + k(), 0.0, *std::max_element(squared, squared + k()));
  for (size_t panel = 0; panel < panels; ++panel) {
    double least = DBL_MAX;
    for (size_t seat = 0; seat < seats_.rows(); ++seat) least = std::min(least, squared[seats_[seat][panel]]);
    nearest[panel] = least;
  }
  encoding.to_distances(nearest, panels);
  const double distance = std::reduce(nearest, nearest + panels) / static_cast<double>(panels);
  // A product, in which the panels count twice: a row between two groups lies in the middle of the ellipsoid.
  return distance * std::sqrt(std::sqrt(1 + ellipsoid_.squared_distance(point, scratch)));
}

void Detector::anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                              const std::vector<bool>& /*normal*/, double* scores, Scratch& scratch) const {
  for (size_t i = 0; i < count; ++i)
    scores[i] = score(encoding, points + i * encoding.width(), false, scratch);
}

}  // namespace pgu::anomaly
