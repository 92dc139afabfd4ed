#include "methods/kmeans/priced_centers.h"

#include <algorithm>
#include <cmath>

#include "base/lone_context.h"
#include "kernels/distance.h"

namespace pgu {

Matrix lifted_by_price(const Matrix& centers, const Array<double>& prices) {
  const double lowest = std::ranges::min(prices);
  Matrix lifted(centers.rows(), centers.columns() + 1);
  for (size_t c = 0; c < centers.rows(); ++c)
    *std::copy_n(centers[c], centers.columns(), lifted[c]) = std::sqrt(prices[c] - lowest);
  return lifted;
}

PricedCenters::PricedCenters(Context& context, const Matrix& centers, Array<double> prices)
    : plain_(context, centers), prices_(std::move(prices)), lifted_(lifted_by_price(centers, prices_)) {}

const BodyKind kPricedCentersKind(PricedCenters::kTag, PricedCenters::read);

std::unique_ptr<Body> PricedCenters::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  const Matrix centers = in.get_matrix(in.get_count(1, kMaxClusters), encoding.width(), 2 * kMaxMagnitude);
  const Matrix prices = in.get_matrix(1, centers.rows(), kMaxCoordinate * kMaxCoordinate);
  return std::make_unique<PricedCenters>(*LoneContext(poll), centers, Array<double>(std::from_range, prices));
}

void PricedCenters::write(ByteWriter& out) const {
  plain_.write(out);
  out.put_values(prices_);
}

void PricedCenters::assign(const double* points, size_t count, uint32_t* labels, double* losses,
                           Scratch& scratch) const {
  const size_t width = centers().columns();
  scratch.work.resize(count * (width + 1));
  for (size_t i = 0; i < count; ++i)
    *std::copy_n(points + i * width, width, &scratch.work[i * (width + 1)]) = 0;
  if (count == 1) *labels = lifted_.find(scratch.work.data(), scratch.nearest);
  if (count > 1) lifted_.find_all(scratch.work.data(), count, labels, nullptr, scratch.nearest);
  for (size_t i = 0; i < count && losses != nullptr; ++i)
    losses[i] = kernels::squared_distance(points + i * width, centers()[labels[i]], width);
}

}  // namespace pgu
