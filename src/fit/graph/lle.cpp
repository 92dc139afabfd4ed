#include "fit/graph/lle.h"

#include "fit/graph/neighbor_graph.h"
#include "fit/graph/smooth_modes.h"
#include "model/landmark_map.h"

namespace pgu {
namespace {

// The factor behind the eigenvectors may grow with the square of the landmarks, and the lowest eigenvalues
// sink into rounding as landmarks get denser.
constexpr size_t kDefaultLandmarks = 5000;
constexpr size_t kDefaultNeighbors = 12;

// Row i takes the values at the landmarks to the error of rebuilding landmark i from its neighbors.
SparseMatrix rebuilding_errors(const Landmarks& landmarks, size_t neighbors) {
  Context& context = landmarks.context();
  const SparseMatrix nearest = nearest_neighbors(landmarks, neighbors);
  const Matrix& points = landmarks.search().points();
  const Reservation memory = context.reserve(
      static_cast<double>(context.threads() * neighbors * (neighbors + points.columns()) * sizeof(double)),
      "the neighbors of a row");
  SparseMatrix errors = SparseMatrix::with_equal_rows(context, landmarks.size(), neighbors + 1);
  const Poll poll = [&] { context.poll(); };
  landmarks.for_ranges([&](uint32_t first, uint32_t last) {
    std::vector<Neighbor> around;
    std::vector<double> weights;
    for (uint32_t i = first; i < last; ++i) {
      context.poll();
      around.clear();
      for (const auto& [index, squared] : nearest[i]) around.push_back({index, squared});
      rebuilding_weights(points[i], points, around, weights, poll);
      for (size_t j = 0; j < neighbors; ++j) errors[i][j] = {around[j].index, -weights[j]};
      errors[i][neighbors] = {i, 1};
    }
  });
  return errors;
}

// The quadratic form of the squared errors, summed by mass.
SparseMatrix error_form(Context& context, const SparseMatrix& errors, const std::vector<double>& masses) {
  const SparseMatrix uses = errors.transposed(context);
  return SparseMatrix::build(context, errors.size(), 4 * errors.entries(), [&](uint32_t i, const auto& add) {
    for (const auto& [row, share] : uses[i]) {
      for (const auto& [j, value] : errors[row]) add(j) += masses[row] * (share * value);
    }
  });
}

}  // namespace

Model fit_lle(const Dataset& data, const FitOptions& options) {
  const Landmarks landmarks(data, options, kDefaultLandmarks);
  const size_t others = landmarks.size() - 1;
  const size_t dimensions = std::min({options.n.value_or(2), data.width(), others});
  const size_t neighbors =
      std::min(options.neighbors.value_or(std::max(kDefaultNeighbors, dimensions + 2)), others);
  if (dimensions == 0) return landmarks.projection_model(Matrix(0, landmarks.size()), neighbors, true);
  const std::vector<double> masses = landmarks.masses();
  const SparseMatrix form = error_form(data.context(), rebuilding_errors(landmarks, neighbors), masses);
  Modes modes = smooth_modes(data.context(), form, masses, dimensions, options.seed);
  return landmarks.projection_model(std::move(modes.vectors), neighbors, modes.converged);
}

}  // namespace pgu
