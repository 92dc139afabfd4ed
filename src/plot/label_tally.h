#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "plot/point_sample.h"

namespace pgu::plot {

// A label's text, or none for NULL.
using Label = std::optional<std::string_view>;

// It stands for rows in no cluster.
bool is_noise(Label label);

// Keeps noise and the labels that sort first, with a few points of each, so that a rare label shows.
// A label that is among the first at the end was so all along, so the order of the rows does not matter.
class LabelTally {
 public:
  static constexpr size_t kMostLabels = 256;
  static constexpr size_t kPointsEach = 20;

  struct Entry {
    std::optional<std::string> label;
    std::string name;
    uint64_t hash;
    PointSample sample{kPointsEach};
  };

  // A hash of the label that no other kept label has.
  uint64_t hash_of(Label label) const;
  void add(Label label, const LabelledPoint& point);
  // In the labels' order.
  std::vector<const Entry*> entries() const;
  // At most.
  size_t bytes() const;

 private:
  // Numbers by value, then text with its digits read as numbers, then NULL.
  struct Rank {
    static Rank of(Label label, uint64_t hash);
    std::partial_ordering operator<=>(const Rank&) const = default;

    bool is_cluster;  // It decides what is kept, and not the order shown.
    bool is_null;
    double number;
    std::string text;
    uint64_t hash;
  };

  std::map<Rank, Entry> entries_;
  size_t label_bytes_ = 0;
  std::unordered_map<uint64_t, Entry*> by_hash_;
};

}  // namespace pgu::plot
