#pragma once

#include "neighbors/frame.h"

namespace pgu {

// All rows of a dataset, sorted into the cells of a rough k-means clustering. A row is kept as a code: its
// projection's offset from the center of its cell, in bytes. So rounding is finest where rows are densest.
struct CellIndex {
  // What the distance between two codes stands for, once the biases of both are added to its square.
  enum class Estimate : uint8_t { kLikely, kLowerBound };

  // The search loses less than this share of the squares that it sums.
  static constexpr float kSearchError = 6e-4F;
  // Lower bounds hold once the squared distance is multiplied by this.
  static constexpr double kBoundFactor = 1.13;

  struct Cell {
    uint32_t first = 0;  // position
    uint32_t count = 0;
    size_t codes = 0;  // where its panels start
    float least_bias = HUGE_VALF;
  };

  CellIndex(const Dataset& data, const Frame& frame, Estimate estimate, uint64_t seed);
  CellIndex() = default;
  // Given the centers and the count of each cell, places the cells and makes room for their rows.
  void allocate();

  size_t size() const { return rows.size(); }
  size_t depth() const { return centers.columns(); }

  MatrixOf<float> centers;
  Array<Cell> cells;
  Array<int8_t> codes;
  // By position, which is the order of the cells.
  Array<uint32_t> rows;
  Array<float> scales;  // of the codes; with room for a panel more
  Array<float> biases;
  Array<float> terms;  // the bias and the squared length of the code; with room for a panel more
};

}  // namespace pgu
