#include "methods/topic/communities.h"

#include <numeric>

namespace pgu::topic {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kNodesPerPoll = 64;
// A move must gain this share of the node's volume, so that rounding cannot make moves go round in a circle.
constexpr double kLeastGain = 1e-9;

Array<double> volumes_of(Context& context, const FuzzyGraph& graph) {
  Array<double> volumes(graph.size());
  for (size_t row = 0; row < graph.size(); ++row) {
    if (row % kNodesPerPoll == 0) context.poll();
    graph.for_links(row, [&](uint32_t, double weight) { volumes[row] += weight; });
  }
  return volumes;
}

Array<uint32_t> random_order(size_t size, Random& random) {
  Array<uint32_t> order(size);
  std::ranges::iota(order, 0);
  for (size_t left = size; left > 1; --left) std::swap(order[left - 1], order[random.below(left)]);
  return order;
}

// The weight of one node's links to each group that it touches.
class Ties {
 public:
  explicit Ties(size_t groups) : weights_(groups), touched_(groups + 1) {}

  void add(uint32_t group, double weight) {
    touched_[count_] = group;
    count_ += weights_[group] == 0 ? 1 : 0;
    weights_[group] += weight;
  }
  double to(uint32_t group) const { return weights_[group]; }
  template <class Visit>
  void drain(const Visit& visit) {
    for (size_t i = 0; i < count_; ++i) visit(touched_[i], std::exchange(weights_[touched_[i]], 0));
    count_ = 0;
  }

 private:
  Array<double> weights_;
  Array<uint32_t> touched_;
  size_t count_ = 0;
};

template <class Graph>
Network contract(Context& context, const Graph& graph, const Array<double>& volumes, const Grouping& groups) {
  Array<uint32_t> firsts(groups.count, kNone);
  Array<uint32_t> nexts(graph.size());
  for (auto node = static_cast<uint32_t>(graph.size()); node-- > 0;)
    nexts[node] = std::exchange(firsts[groups.labels[node]], node);
  const auto link = [&](uint32_t group, const auto& add) {
    for (uint32_t node = firsts[group]; node != kNone; node = nexts[node]) {
      graph.for_links(node, [&](uint32_t other, double weight) {
        if (groups.labels[other] != group) add(groups.labels[other]) += weight;
      });
    }
  };
  return {SparseMatrix::build(context, groups.count, groups.count, link), groups.sums(volumes)};
}

// The steps of one round, on one graph.
template <class Graph>
class Leiden {
 public:
  Leiden(Context& context, const Graph& graph, const Array<double>& volumes, double resolution,
         Random& random)
      : context_(context),
        graph_(graph),
        volumes_(volumes),
        resolution_(resolution),
        price_(resolution / std::max(sum_of(volumes), kLeastGain)),
        random_(random) {}

  Grouping improve(Grouping start) {
    Grouping communities = move_nodes(std::move(start));
    if (communities.count == graph_.size()) return communities;
    Grouping parts = refine(communities);
    if (parts.count == graph_.size()) parts = communities;
    Grouping of_parts{Array<uint32_t>(parts.count), communities.count};
    for (size_t node = 0; node < graph_.size(); ++node)
      of_parts.labels[parts.labels[node]] = communities.labels[node];
    const Network network = contract(context_, graph_, volumes_, parts);
    return parts.within(find_communities(context_, network, resolution_, std::move(of_parts), random_));
  }

 private:
  // Moves each node to its best community. A node is looked at again only when a neighbor has moved.
  Grouping move_nodes(Grouping start) {
    const size_t size = graph_.size();
    Array<double> totals = start.sums(volumes_);
    totals.resize(size);
    Array<uint32_t>& labels = start.labels;
    Array<uint32_t> members(size);
    for (const uint32_t label : labels) ++members[label];
    Array<uint32_t> unused(size - start.count);
    std::ranges::iota(unused, static_cast<uint32_t>(start.count));

    Array<uint32_t> queue = random_order(size, random_);
    Array<uint8_t> is_queued(size, 1);
    Ties ties(size);
    for (size_t head = 0, tail = size; head < tail; ++head) {
      if (head % kNodesPerPoll == 0) context_.poll();
      const uint32_t node = queue[head % size];
      const uint32_t own = labels[node];
      const double volume = volumes_[node];
      is_queued[node] = 0;
      totals[own] -= volume;
      if (--members[own] == 0) {
        totals[own] = 0;
        unused.push_back(own);
      }
      graph_.for_links(node, [&](uint32_t other, double weight) { ties.add(labels[other], weight); });
      uint32_t best = own;
      double best_gain = ties.to(own) + volume * (kLeastGain - price_ * totals[own]);
      if (best_gain < 0) {
        best = unused.back();
        best_gain = 0;
      }
      ties.drain([&](uint32_t label, double weight) {
        const double gain = weight - price_ * volume * totals[label];
        if (gain <= best_gain) return;
        best = label;
        best_gain = gain;
      });
      if (members[best]++ == 0) unused.pop_back();
      totals[best] += volume;
      if (best == own) continue;
      labels[node] = best;
      graph_.for_links(node, [&](uint32_t other, double) {
        if (labels[other] != best && std::exchange(is_queued[other], 1) == 0) queue[tail++ % size] = other;
      });
    }
    return Grouping::of_labels(std::move(labels));
  }

  // Splits each community into connected parts, which the next graph may move one by one.
  Grouping refine(const Grouping& communities) {
    const size_t size = graph_.size();
    Array<uint32_t> parts = Grouping::of_singles(size).labels;
    Array<double> totals = volumes_;
    Array<uint8_t> is_alone(size, 1);
    Ties ties(size);
    for (const uint32_t node : random_order(size, random_)) {
      if (node % kNodesPerPoll == 0) context_.poll();
      if (is_alone[node] == 0) continue;
      graph_.for_links(node, [&](uint32_t other, double weight) {
        if (communities.labels[other] == communities.labels[node]) ties.add(parts[other], weight);
      });
      double best_gain = 0;
      ties.drain([&](uint32_t part, double weight) {
        const double gain = weight - price_ * volumes_[node] * totals[part];
        if (gain <= best_gain) return;
        parts[node] = part;
        best_gain = gain;
      });
      if (parts[node] == node) continue;
      totals[parts[node]] += volumes_[node];
      is_alone[parts[node]] = 0;
    }
    return Grouping::of_labels(std::move(parts));
  }

  Context& context_;
  const Graph& graph_;
  const Array<double>& volumes_;
  double resolution_;
  double price_;  // of joining two units of volume
  Random& random_;
};

}  // namespace

Grouping Grouping::of_singles(size_t nodes) {
  Grouping singles{Array<uint32_t>(nodes), nodes};
  std::ranges::iota(singles.labels, 0);
  return singles;
}

Grouping Grouping::of_labels(Array<uint32_t> labels) {
  Array<uint32_t> renamed(labels.empty() ? 0 : size_t{std::ranges::max(labels)} + 1, kNone);
  uint32_t count = 0;
  for (uint32_t& label : labels) {
    if (renamed[label] == kNone) renamed[label] = count++;
    label = renamed[label];
  }
  return {std::move(labels), count};
}

Grouping Grouping::within(const Grouping& outer) const {
  Grouping joined{labels, outer.count};
  for (uint32_t& label : joined.labels) label = outer.labels[label];
  return joined;
}

Array<double> Grouping::sums(const Array<double>& values) const {
  Array<double> totals(count);
  for (size_t node = 0; node < labels.size(); ++node) totals[labels[node]] += values[node];
  return totals;
}

Network contract(Context& context, const FuzzyGraph& graph, const Grouping& groups) {
  return contract(context, graph, volumes_of(context, graph), groups);
}

Network contract(Context& context, const Network& network, const Grouping& groups) {
  return contract(context, network, network.volumes, groups);
}

Grouping find_communities(Context& context, const FuzzyGraph& graph, double resolution, Random& random) {
  const Array<double> volumes = volumes_of(context, graph);
  return Leiden(context, graph, volumes, resolution, random).improve(Grouping::of_singles(graph.size()));
}

Grouping find_communities(Context& context, const Network& network, double resolution, Grouping start,
                          Random& random) {
  return Leiden(context, network, network.volumes, resolution, random).improve(std::move(start));
}

double modularity(const Network& network, const Grouping& groups, double resolution) {
  const double total = sum_of(network.volumes);
  if (total == 0) return 0;
  double cut = 0;
  for (size_t node = 0; node < network.size(); ++node) {
    network.for_links(node, [&](uint32_t other, double weight) {
      cut += groups.labels[other] != groups.labels[node] ? weight : 0;
    });
  }
  double crowding = 0;
  for (const double volume : groups.sums(network.volumes)) crowding += volume * volume;
  return 1 - cut / total - resolution * crowding / (total * total);
}

}  // namespace pgu::topic
