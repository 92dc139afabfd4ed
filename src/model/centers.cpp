#include "model/centers.h"

#include "base/lone_context.h"
#include "base/product_limits.h"
#include "kernels/distance.h"

namespace pgu {

const BodyKind kCentersKind(Centers::kTag, Centers::read);

std::unique_ptr<Body> Centers::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  Matrix centers = in.get_matrix(in.get_count(1, kMaxClusters), encoding.width(), 2 * kMaxMagnitude);
  poll();
  return std::make_unique<Centers>(*LoneContext(poll), std::move(centers));
}

void Centers::write(ByteWriter& out) const { out.put_rows(centers()); }

void Centers::anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                             const std::vector<bool>& normal, double* scores, Scratch& scratch) const {
  const size_t width = centers().columns();
  scratch.indexes.resize(count);
  assign(points, count, scratch.indexes.data(), scores, scratch);
  for (size_t i = 0; i < count; ++i) {
    if (!normal[scratch.indexes[i]]) {
      scores[i] = std::numeric_limits<double>::infinity();
      for (size_t c = 0; c < k(); ++c) {
        if (normal[c])
          scores[i] = std::min(scores[i], kernels::squared_distance(points + i * width, centers()[c], width));
      }
    }
    scores[i] = encoding.distance(scores[i]);
  }
}

}  // namespace pgu
