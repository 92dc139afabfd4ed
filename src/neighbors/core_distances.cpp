#include "neighbors/core_distances.h"

namespace pgu {
namespace {

struct CoreQuery : NeighborQuery {
  const double* weights;
  double needed;
  double most_each;
  double held = 0;
  Array<Neighbor> heap;  // the farthest on top

  static bool nearer(const Neighbor& a, const Neighbor& b) { return a.squared < b.squared; }
  double weight(uint32_t index) const { return std::min(weights[index], most_each); }
  void add(uint32_t index, double squared) {
    if (heap.empty()) heap.reserve(32);
    heap.push_back({index, squared});
    std::ranges::push_heap(heap, nearer);
    for (held += weight(index); held - weight(heap.front().index) >= needed; heap.pop_back()) {
      held -= weight(heap.front().index);
      std::ranges::pop_heap(heap, nearer);
    }
    if (held >= needed) bound = heap.front().squared;
  }
};

}  // namespace

Array<double> core_distances(const Landmarks& landmarks, const Array<double>& weights, double rows,
                             double most_each) {
  // A huge weight would round the others away.
  most_each = std::min(most_each, 2 * rows);
  Context& context = landmarks.context();
  context.set_phase("measuring density");

  Array<double> distances(landmarks.size());
  query_each(
      context, landmarks.search(), landmarks.size(),
      [&](uint32_t i) {
        context.poll();
        return CoreQuery{{landmarks.point(i), HUGE_VAL}, weights.data(), weight_reaching(rows), most_each};
      },
      [&](uint32_t i, const CoreQuery& query) { distances[i] = query.heap.front().squared; });
  return distances;
}

Array<double> core_distances(const SparseMatrix& nearest, const Array<double>& weights, double rows) {
  Array<double> distances(weights.size());
  for (uint32_t i = 0; i < weights.size(); ++i) {
    double held = weights[i];
    for (const auto& [other, squared] : nearest[i]) {
      if (held >= weight_reaching(rows)) break;
      held += weights[other];
      distances[i] = squared;
    }
  }
  return distances;
}

double typical_repeats(const Landmarks& landmarks) {
  if (landmarks.size() < 4 * kFewPoints) return 1;
  return std::max(std::floor(median_of(landmarks.weights()) / std::max(landmarks.sampled_weight(), 1.0)),
                  1.0);
}

}  // namespace pgu
