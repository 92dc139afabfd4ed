#include "methods/topic/topics.h"

#include "base/product_limits.h"

namespace pgu::topic {

const BodyKind kTopicsKind(Topics::kTag, Topics::read);

std::unique_ptr<Body> Topics::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  ClusterTree tree = ClusterTree::read(in);
  Matrix centers = in.get_matrix(tree.levels()[tree.default_level()].k(), encoding.width(), kMaxCoordinate);
  Prototypes prototypes = Prototypes::read(in, encoding.width(), poll);
  Array<uint32_t> leaves = in.get_indexes(prototypes.size(), tree.levels().back().k());
  return std::make_unique<Topics>(std::move(prototypes), std::move(leaves), std::move(tree),
                                  std::move(centers));
}

void Topics::write(ByteWriter& out) const {
  tree_.write(out);
  out.put_values(centers_);
  prototypes_.write(out);
  out.put_values(leaves_);
}

void Topics::assign(const double* points, size_t count, uint32_t* labels, double* losses,
                    Scratch& scratch) const {
  prototypes_.find(points, count, labels, losses, scratch);
  for (size_t i = 0; i < count; ++i) labels[i] = tree_.ancestor(leaves_[labels[i]], tree_.default_level());
}

void Topics::anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                            const std::vector<bool>& /*normal*/, double* scores, Scratch& scratch) const {
  Array<uint32_t> nearest(count);
  prototypes_.find(points, count, nearest.data(), scores, scratch);
  encoding.to_distances(scores, count);
}

uint32_t Topics::leaf_of(const double* point, Scratch& scratch) const {
  uint32_t nearest = 0;
  prototypes_.find(point, 1, &nearest, nullptr, scratch);
  return leaves_[nearest];
}

}  // namespace pgu::topic
