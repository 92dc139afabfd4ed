#include "model/cluster_tree.h"

#include "base/product_limits.h"

namespace pgu {

ClusterTree::ClusterTree(const ClusterTable& table) : levels_(1) {
  Level& level = levels_.front();
  for (size_t label = 0; label < table.k(); ++label) {
    level.numbers.push_back(table.number(label));
    level.parents.push_back(0);
    level.sizes.push_back(table.size(label));
    level.last_number = std::max(level.last_number, table.number(label));
  }
}

ClusterTree ClusterTree::read(ByteReader& in) {
  constexpr size_t kMostLevels = 32;
  std::vector<Level> levels(in.get_count(1, kMostLevels));
  const size_t default_level = in.get_count(0, levels.size() - 1);
  size_t parents = 1;
  for (Level& level : levels) {
    const size_t k = in.get_count(parents, kMaxClusters);
    level.last_number = static_cast<uint32_t>(in.get_count(k, ClusterTable::kLargestNumber));
    level.numbers = ClusterTable::read_numbers(in, k, level.last_number);
    level.parents = in.get_indexes(k, std::exchange(parents, k));
    level.sizes = in.get_numbers(k);
    for (const double size : level.sizes)
      require_intact(size >= 0 && size <= 0x1p62, "a size is out of range");
  }
  return {std::move(levels), default_level};
}

void ClusterTree::write(ByteWriter& out) const {
  out.put_count(levels_.size());
  out.put_count(default_level_);
  for (const Level& level : levels_) {
    out.put_count(level.k());
    out.put_count(level.last_number);
    out.put_values(level.numbers);
    out.put_values(level.parents);
    out.put_values(level.sizes);
  }
}

uint32_t ClusterTree::ancestor(uint32_t leaf, size_t level) const {
  for (size_t at = levels_.size() - 1; at > level; --at) leaf = levels_[at].parents[leaf];
  return leaf;
}

}  // namespace pgu
