#include "methods/kmeans/worst_rows.h"

#include <algorithm>

#include "neighbors/center_search.h"

namespace pgu {

Matrix worst_rows(const Dataset& data, const Matrix& centers, size_t count, double served) {
  using Candidate = std::pair<double, Array<double>>;
  struct Partial {
    Array<Candidate> worst;  // a heap with the least on top
    NearestCenter::Scratch scratch;
  };
  const auto offer = [count](Array<Candidate>& heap, double error, const double* point, size_t width) {
    if (heap.size() == count && error <= heap.front().first) return;
    heap.emplace_back(error, Array<double>(point, point + width));
    std::ranges::push_heap(heap, std::greater<>());
    if (heap.size() <= count) return;
    std::ranges::pop_heap(heap, std::greater<>());
    heap.pop_back();
  };
  const size_t width = data.width();
  const CenterSearch nearest(data.context(), centers);
  Array<Candidate> worst;
  data.reduce(
      {.work_per_row = nearest.work_per_row(),
       .partial_bytes = count * (width + 8) * sizeof(double),
       .as_scored = true},
      [] { return Partial(); },
      [&](Partial& partial, const Tile& tile) {
        Array<uint32_t> labels(tile.count);
        Array<double> distances(tile.count);
        nearest.find_all(tile.points, tile.count, labels.data(), distances.data(), partial.scratch);
        for (size_t i = 0; i < tile.count; ++i) {
          if (distances[i] > served)
            offer(partial.worst, tile.weights[i] * distances[i], tile.points + i * width, width);
        }
      },
      [&](Partial& partial) {
        for (const auto& [error, point] : std::exchange(partial.worst, {}))
          offer(worst, error, point.data(), width);
      });
  std::ranges::sort_heap(worst, std::greater<>());
  Matrix points(0, width);
  for (const Candidate& candidate : worst) points.append(candidate.second.data());
  return points;
}

}  // namespace pgu
