#include "methods/umap/start.h"

#include <numeric>

#include "base/random.h"
#include "kernels/codes.h"
#include "kernels/product.h"
#include "linalg/leading_directions.h"
#include "methods/umap/tuning.h"

namespace pgu {
namespace {

using namespace umap_tuning;

Matrix centered_cells(const CellIndex& index) {
  Matrix centers(index.cells.size(), index.depth());
  Array<double> mean(index.depth());
  for (size_t c = 0; c < centers.rows(); ++c) {
    const double length = std::sqrt(kernels::squared_length(index.centers[c], index.depth()));
    const double factor = kFarthestCell / std::max(length, kFarthestCell);
    for (size_t j = 0; j < index.depth(); ++j) centers[c][j] = index.centers[c][j] * factor;
    kernels::add_scaled(mean.data(), centers[c], 1 / static_cast<double>(centers.rows()), mean.size());
  }
  for (size_t c = 0; c < centers.rows(); ++c) kernels::add_scaled(centers[c], mean.data(), -1, mean.size());
  return centers;
}

}  // namespace

// Ranks along each direction spread the rows evenly, whatever the scale and the tails.
MatrixOf<float> starting_positions(Context& context, const CellIndex& index, size_t dimensions,
                                   uint64_t seed) {
  const Matrix centers = centered_cells(index);
  const Matrix directions = leading_directions(context, centers, dimensions, kPowerSteps, seed).basis;
  MatrixOf<float> positions(dimensions, index.size());
  Array<std::pair<double, size_t>> ranked(centers.rows());
  Random random(seed);
  for (size_t d = 0; d < dimensions; ++d) {
    context.poll();
    for (size_t c = 0; c < centers.rows(); ++c)
      ranked[c] = {kernels::dot(centers[c], directions[d], index.depth()), c};
    std::ranges::sort(ranked);
    double rows_before = 0;
    for (const auto& [along, c] : ranked) {
      const CellIndex::Cell& cell = index.cells[c];
      for (size_t at = cell.first; at < cell.first + cell.count; ++at) {
        const double rank = (rows_before + random.uniform() * cell.count) / static_cast<double>(index.size());
        positions[d][index.rows[at]] = static_cast<float>(kStartSide * (rank - 0.5));
      }
      rows_before += cell.count;
    }
  }
  return positions;
}

}  // namespace pgu
