#pragma once

#include "model/capabilities.h"
#include "model/cluster_table.h"

namespace pgu {

// Nested clusterings, from the broadest to the finest. Each level has its own labels and its own numbers.
class ClusterTree {
 public:
  struct Level {
    size_t k() const { return numbers.size(); }

    Array<uint32_t> numbers;
    Array<uint32_t> parents;  // labels in the level before; 0 in the first
    Array<double> sizes;
    uint32_t last_number = 0;  // the largest that this level has ever given, in any earlier fit too
  };

  ClusterTree(std::vector<Level> levels, size_t default_level)
      : levels_(std::move(levels)), default_level_(default_level) {}
  // The one level of any clustering, without its noise.
  explicit ClusterTree(const ClusterTable& table);
  static ClusterTree read(ByteReader& in);
  void write(ByteWriter& out) const;

  const std::vector<Level>& levels() const { return levels_; }
  // From 0. Its labels and numbers are those of the model.
  size_t default_level() const { return default_level_; }
  // The label, at `level`, of the cluster that holds this one of the finest level.
  uint32_t ancestor(uint32_t leaf, size_t level) const;

 private:
  std::vector<Level> levels_;
  size_t default_level_ = 0;
};

struct Levels : Capability {
  virtual const ClusterTree& tree() const = 0;
  // A label of the finest level.
  virtual uint32_t leaf_of(const double* point, Scratch& scratch) const = 0;
};

}  // namespace pgu
