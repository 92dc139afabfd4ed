#include "neighbors/spanning_tree.h"
#include "base/polled_sort.h"

namespace pgu {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
// Farther neighbors are seldom on the tree.
constexpr size_t kMostLinks = 32;

struct Member {
  uint32_t set;
  uint32_t run_end;  // The landmarks from this one up to there are in its set.
  uint32_t target;   // the end of its shortest edge out of the set, if known
  double least;      // No edge out of the set is shorter. Sets only grow, so this stays true.
};

// Looks for an edge out of a landmark's set that is shorter than `shortest`.
struct ExitQuery : NeighborQuery {
  const Member* members;
  const double* floors;
  uint32_t from;
  uint32_t set;
  double least;
  double shortest;
  uint32_t target = kNone;

  bool skips(uint32_t first, uint32_t last) const {
    return members[first].set == set && members[first].run_end >= last;
  }
  void add(uint32_t index, double squared) {
    const double length = std::max({squared, floors[index], least});
    if (length >= shortest) return;
    shortest = length;
    target = index;
    bound = length > least ? length : -1;
  }
};

class Boruvka {
 public:
  Boruvka(const Landmarks& landmarks, DisjointSets sets, const Array<double>& floors)
      : landmarks_(landmarks), sets_(std::move(sets)), floors_(floors) {
    for (const double floor : floors) members_.push_back({0, 0, kNone, floor});
  }

  Array<Edge> run() {
    Array<Edge> edges;
    edges.reserve(sets_.count() - 1);
    while (sets_.count() > 1) {
      start_round();
      collect_exits();
      landmarks_.for_ranges([&](uint32_t first, uint32_t last) { search_exits(first, last); });
      collect_exits();
      for (const Edge& exit : exits_) {
        landmarks_.context().poll();
        if (exit.from != kNone && sets_.join(exit.from, exit.to)) edges.push_back(exit);
      }
    }
    return edges;
  }

 private:
  void start_round() {
    const auto size = static_cast<uint32_t>(members_.size());
    Array<uint32_t> sizes(size);
    for (uint32_t i = size; i-- > 0;) {
      landmarks_.context().poll();
      Member& member = members_[i];
      member.set = sets_.root(i);
      member.run_end = i + 1 < size && members_[i + 1].set == member.set ? members_[i + 1].run_end : i + 1;
      ++sizes[member.set];
    }
    largest_ = static_cast<uint32_t>(std::ranges::max_element(sizes) - sizes.begin());
    for (Member& member : members_) {
      if (member.target != kNone && members_[member.target].set == member.set) member.target = kNone;
    }
    exits_.assign(size, {kNone, kNone, HUGE_VAL});
  }

  // The largest set sits a round out: it costs the most, and the others find their way to it.
  void collect_exits() {
    for (uint32_t i = 0; i < members_.size(); ++i) {
      const Member& member = members_[i];
      if (member.target != kNone && member.set != largest_ && member.least < exits_[member.set].squared)
        exits_[member.set] = {i, member.target, member.least};
    }
  }

  void search_exits(uint32_t first, uint32_t last) {
    std::vector<ExitQuery> queries;
    // Sharing bounds between threads would let timing decide among equal edges.
    uint32_t recent_set = kNone;
    double recent_length = HUGE_VAL;
    for (uint32_t i = first; i < last; ++i) {
      const Member& member = members_[i];
      const double known =
          std::min(exits_[member.set].squared, member.set == recent_set ? recent_length : HUGE_VAL);
      if (member.set != largest_ && member.least < known) {
        queries.push_back({{landmarks_.point(i), known},
                           members_.data(),
                           floors_.data(),
                           i,
                           member.set,
                           member.least,
                           known});
      }
      if (queries.empty() || (queries.size() < landmarks_.search().batch() && i + 1 < last)) continue;
      landmarks_.search().search(std::span(queries));
      for (const ExitQuery& query : queries) {
        members_[query.from].target = query.target;
        members_[query.from].least = recent_length = query.shortest;
        recent_set = query.set;
      }
      queries.clear();
    }
  }

  const Landmarks& landmarks_;
  DisjointSets sets_;
  const Array<double>& floors_;
  Array<Member> members_;
  Array<Edge> exits_;  // the shortest known, by the root of the set
  uint32_t largest_ = 0;
};

}  // namespace

Array<Edge> spanning_edges(const Landmarks& landmarks, DisjointSets sets, const Array<double>& floors) {
  return Boruvka(landmarks, std::move(sets), floors).run();
}

Array<Edge> spanning_edges(const Landmarks& landmarks, const SparseMatrix& nearest,
                           const Array<double>& floors) {
  Array<Edge> edges;
  edges.reserve(std::min(nearest.entries(), landmarks.size() * kMostLinks));
  for (uint32_t i = 0; i < landmarks.size(); ++i) {
    for (const auto& [other, squared] : nearest[i].first(std::min(nearest[i].size(), kMostLinks)))
      edges.push_back({i, other, std::max({squared, floors[i], floors[other]})});
  }
  sort_by_length(landmarks.context(), edges);
  DisjointSets sets(landmarks.size());
  size_t kept = 0;
  for (const Edge edge : edges) {
    if (sets.join(edge.from, edge.to)) edges[kept++] = edge;
  }
  edges.resize(kept);
  edges.append_range(spanning_edges(landmarks, std::move(sets), floors));
  return edges;
}

void sort_by_length(Context& context, Array<Edge>& edges) {
  polled_sort(context, edges, [](const Edge& a, const Edge& b) {
    return std::tie(a.squared, a.from, a.to) < std::tie(b.squared, b.from, b.to);
  });
}

}  // namespace pgu
