#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/bytes.h"

namespace pgu {

// What the training rows looked like in each cluster. Indexed by label; the last entry is noise.
class ClusterTable {
 public:
  struct Parts {
    Array<uint32_t> numbers;  // as users see them: from 1, perhaps with gaps, and 0 for noise
    Array<double> sizes;
    Array<double> weights;
    Matrix means;      // of the features
    Matrix variances;  // divided by the weight
  };

  struct ProfileRow {
    uint32_t cluster;
    size_t feature;
    double mean;
    double deviation;
    double overall_mean;
    double z;
    double overall_deviation;
  };

  // Bounds the arrays that have an element for each number.
  static constexpr uint32_t kLargestNumber = 1 << 20;

  // The positions of `numbers`, from that of the least.
  static Array<uint32_t> by_number(std::span<const uint32_t> numbers);
  // Throws unless they are distinct, and from 1 to `largest`.
  static Array<uint32_t> read_numbers(ByteReader& in, size_t count, size_t largest = kLargestNumber);

  explicit ClusterTable(Parts parts);
  static ClusterTable read(ByteReader& in, size_t k, size_t features);
  void write(ByteWriter& out) const;

  size_t k() const { return parts_.numbers.size() - 1; }
  uint32_t number(size_t label) const { return parts_.numbers[label]; }
  const Array<uint32_t>& numbers() const { return parts_.numbers; }
  // The labels of the clusters, by rising number.
  const Array<uint32_t>& labels() const { return labels_; }
  double size(size_t label) const { return parts_.sizes[label]; }
  double share(size_t label) const { return parts_.weights[label] / weight_; }
  // Clusters under a tenth of the mean share are not.
  const std::vector<bool>& normal() const { return normal_; }
  // By cluster number, then by feature.
  void for_each_profile_row(const std::function<void(const ProfileRow&)>& visit) const;
  size_t bytes() const { return 2 * parts_.means.bytes(); }

 private:
  Parts parts_;
  Array<uint32_t> labels_;
  std::vector<bool> normal_;
  double weight_;
};

}  // namespace pgu
