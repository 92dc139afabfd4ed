#pragma once

#include <cstddef>
#include <cstdint>

// UMAP's gradient steps, with a row in each lane.
namespace pgu::kernels {

// A call reads and writes rows in multiples of this.
constexpr size_t kMapLanes = 16;
constexpr size_t kMostMapDimensions = 128;
// In one step, a row is pulled by one row and pushed by this many.
constexpr size_t kPushesPerStep = 3;

// Rows at distance d look alike with chance 1 / (1 + a * d^(2b)).
struct MapCurve {
  float a;
  float b;
};

struct MapStep {
  MapCurve curve;
  float pull;  // rates, which multiply the gradients
  float push;
  size_t dimensions;
  size_t stride;  // from one dimension's coordinates to the next's
};

// Moves `count` rows, whose coordinates start at `moving`. Row i is pulled toward the row at
// others[partners[i]], and pushed from those at others[strangers[p] + i].
void map_step(const MapStep& step, const float* others, const uint32_t* partners, const uint32_t* strangers,
              size_t count, float* moving);

}  // namespace pgu::kernels
