#include "methods/topic/merging.h"

#include "methods/topic/tuning.h"

namespace pgu::topic {
namespace {

class Merger {
 public:
  Merger(Context& context, Cells nodes)
      : context_(context),
        nodes_(std::move(nodes)),
        ruler_(nodes_.positions),
        owners_(Grouping::of_singles(nodes_.size()).labels),
        offers_(nodes_.size()),
        ties_(nodes_.size()) {}

  Grouping down_to(size_t count) && {
    for (size_t left = nodes_.size(); left > count;) {
      const auto node =
          static_cast<uint32_t>(std::ranges::min_element(offers_, {}, &Offer::cost) - offers_.begin());
      if (offers_[node].is_stale) {
        make_offer(node);
      } else {
        merge(node, offers_[node].partner);
        --left;
      }
    }
    return Grouping::of_labels(std::move(owners_));
  }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  // A node's cheapest merge. A stale one is only worked out again when its old cost is the least of all.
  struct Offer {
    double cost = 0;
    uint32_t partner = 0;
    bool is_stale = true;
  };

  void make_offer(uint32_t node) {
    context_.poll();
    for (size_t member = 0; member < nodes_.size(); ++member) {
      if (owners_[member] != node) continue;
      nodes_.network.for_links(member,
                               [&](uint32_t other, double weight) { ties_[owners_[other]] += weight; });
    }
    const Array<float>& squared = ruler_.from(nodes_.positions[node]);
    const Array<double>& weights = nodes_.weights;
    const Array<double>& volumes = nodes_.network.volumes;
    offers_[node] = {kNever, node, false};
    for (uint32_t other = 0; other < nodes_.size(); ++other) {
      const double links = std::exchange(ties_[other], 0);
      if (other == node || owners_[other] != other) continue;
      const double tie = kLeastTie + (links > 0 ? links / std::min(volumes[node], volumes[other]) : 0);
      const double cost = squared[other] / (1 / weights[node] + 1 / weights[other]) / tie;
      if (cost < offers_[node].cost) offers_[node] = {cost, other, false};
    }
  }

  void merge(uint32_t node, uint32_t gone) {
    nodes_.weights[node] += nodes_.weights[gone];
    nodes_.network.volumes[node] += nodes_.network.volumes[gone];
    const auto share = static_cast<float>(nodes_.weights[gone] / nodes_.weights[node]);
    float* position = nodes_.positions[node];
    for (size_t j = 0; j < nodes_.positions.columns(); ++j)
      position[j] += share * (nodes_.positions[gone][j] - position[j]);
    ruler_.move(node, position);
    std::ranges::replace(owners_, gone, node);
    for (Offer& offer : offers_)
      offer.is_stale = offer.is_stale || offer.partner == node || offer.partner == gone;
    offers_[gone].cost = kNever;
  }

  Context& context_;
  Cells nodes_;
  Ruler ruler_;
  Array<uint32_t> owners_;  // the node that each has been merged into
  Array<Offer> offers_;
  Array<double> ties_;
};

}  // namespace

Grouping merge_down(Context& context, Cells nodes, size_t count) {
  return Merger(context, std::move(nodes)).down_to(count);
}

}  // namespace pgu::topic
