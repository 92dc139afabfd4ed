#include "fit/density/core_distances.h"

namespace pgu {
namespace {

struct CoreQuery : NeighborQuery {
  const double* weights;
  double needed;
  double most_each;
  double held = 0;
  std::vector<Neighbor> heap;  // the farthest on top

  static bool nearer(const Neighbor& a, const Neighbor& b) { return a.squared < b.squared; }
  double weight(uint32_t index) const { return std::min(weights[index], most_each); }
  void add(uint32_t index, double squared) {
    if (heap.empty()) heap.reserve(32);
    heap.push_back({index, squared});
    std::push_heap(heap.begin(), heap.end(), nearer);
    for (held += weight(index); held - weight(heap.front().index) >= needed; heap.pop_back()) {
      held -= weight(heap.front().index);
      std::pop_heap(heap.begin(), heap.end(), nearer);
    }
    if (held >= needed) bound = heap.front().squared;
  }
};

}  // namespace

std::vector<double> core_distances(const Landmarks& landmarks, const std::vector<double>& weights,
                                   double rows, double most_each) {
  // A huge weight would round the others away.
  most_each = std::min(most_each, 2 * rows);
  Context& context = landmarks.context();
  context.set_phase("measuring density");
  const size_t heaps = std::min(context.threads(), landmarks.size() / 32 + 1) * landmarks.search().batch();
  const Reservation memory = context.reserve(std::min(rows, static_cast<double>(landmarks.size())) *
                                                 static_cast<double>(2 * heaps * sizeof(Neighbor)),
                                             "the neighbors of a row");
  std::vector<double> distances(landmarks.size());
  query_each(
      context, landmarks.search(), landmarks.size(),
      [&](uint32_t i) {
        context.poll();
        return CoreQuery{{landmarks.point(i), HUGE_VAL}, weights.data(), weight_reaching(rows), most_each};
      },
      [&](uint32_t i, const CoreQuery& query) { distances[i] = query.heap.front().squared; });
  return distances;
}

double typical_repeats(const Landmarks& landmarks) {
  if (landmarks.size() < 4 * kFewPoints) return 1;
  std::vector<double> weights = landmarks.weights();
  const auto median = weights.begin() + static_cast<ptrdiff_t>(weights.size() / 2);
  std::nth_element(weights.begin(), median, weights.end());
  return std::max(std::floor(*median / std::max(landmarks.sampled_weight(), 1.0)), 1.0);
}

}  // namespace pgu
