#pragma once

#include "methods/topic/prototypes.h"
#include "model/cluster_tree.h"

namespace pgu::topic {

// A point belongs to the topics of its nearest prototype. The loss is the squared distance to that prototype.
class Topics final : public Clustering, public Anomalies, public Levels {
 public:
  static constexpr std::string_view kTag = "TOPI";

  // `leaves` has a label of the finest level for each prototype. `centers` are of the default level.
  Topics(Prototypes prototypes, Array<uint32_t> leaves, ClusterTree tree, Matrix centers)
      : prototypes_(std::move(prototypes)),
        leaves_(std::move(leaves)),
        tree_(std::move(tree)),
        centers_(std::move(centers)) {}
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return centers_.rows(); }
  size_t bytes() const override { return prototypes_.bytes() + centers_.bytes(); }
  const Matrix& centers() const override { return centers_; }
  double work_per_row() const override { return prototypes_.work_per_row(); }
  const Prototypes& prototypes() const { return prototypes_; }
  const Array<uint32_t>& leaves() const { return leaves_; }

  void assign(const double* points, size_t count, uint32_t* labels, double* losses,
              Scratch& scratch) const override;
  // The distance to the nearest prototype. A small topic is as normal as any.
  void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                      const std::vector<bool>& normal, double* scores, Scratch& scratch) const override;
  const ClusterTree& tree() const override { return tree_; }
  uint32_t leaf_of(const double* point, Scratch& scratch) const override;

 private:
  Prototypes prototypes_;
  Array<uint32_t> leaves_;
  ClusterTree tree_;
  Matrix centers_;
};

}  // namespace pgu::topic
