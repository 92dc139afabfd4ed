#include "fit/manifold/lle.h"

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

struct Part {
  std::vector<uint32_t> members;  // ascending
  double mass = 0;
};

// The connected parts of the graph, heaviest first.
std::vector<Part> parts_of(Context& context, const SparseMatrix& form, const std::vector<double>& masses) {
  DisjointSets sets = form.connected_sets(context);
  std::vector<Part> parts(form.size());
  for (uint32_t i = 0; i < form.size(); ++i) {
    Part& part = parts[sets.root(i)];
    part.members.push_back(i);
    part.mass += masses[i];
  }
  std::erase_if(parts, [](const Part& part) { return part.members.empty(); });
  std::stable_sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.mass > b.mass; });
  return parts;
}

Modes part_modes(Context& context, const SparseMatrix& form, const std::vector<double>& masses,
                 const std::vector<uint32_t>& members, size_t dimensions, uint64_t seed) {
  if (members.size() == form.size()) return smooth_modes(context, form, masses, dimensions, seed);
  std::vector<double> own_masses;
  own_masses.reserve(members.size());
  for (const uint32_t member : members) own_masses.push_back(masses[member]);
  const SparseMatrix own_form =
      SparseMatrix::build(context, members.size(), 0, [&](uint32_t i, const auto& add) {
        for (const auto& [j, value] : form[members[i]])
          add(static_cast<uint32_t>(std::lower_bound(members.begin(), members.end(), j) - members.begin())) =
              value;
      });
  return smooth_modes(context, own_form, own_masses, std::min(dimensions, members.size() - 1), seed);
}

// Solved together, each part would collapse to a point. They are solved apart, and lined up along the first
// axis.
Modes embed_parts(Context& context, const SparseMatrix& form, const std::vector<double>& masses,
                  size_t dimensions, uint64_t seed) {
  constexpr double kGap = 1;
  Modes whole{.memory = context.reserve(static_cast<double>((dimensions + 8) * form.size() * sizeof(double)),
                                        "the eigenvectors")};
  whole.vectors = Matrix(dimensions, form.size());
  double edge = 0;
  for (const auto& [members, mass] : parts_of(context, form, masses)) {
    const Modes modes = part_modes(context, form, masses, members, dimensions, seed);
    whole.converged &= modes.converged;
    const auto [least, most] = std::minmax_element(modes.vectors[0], modes.vectors[1]);
    for (size_t i = 0; i < members.size(); ++i) {
      for (size_t c = 0; c < modes.vectors.rows(); ++c) whole.vectors[c][members[i]] = modes.vectors[c][i];
      whole.vectors[0][members[i]] += edge - *least;
    }
    edge += *most - *least + kGap;
  }
  return whole;
}

}  // namespace

Model fit_lle(const Dataset& data, const FitOptions& options) {
  const Landmarks landmarks(
      data, options.landmarks.value_or(std::min(kDefaultLandmarks, default_landmarks(data.width()))));
  const size_t others = landmarks.size() - 1;
  const size_t dimensions = std::min({options.n.value_or(2), data.width(), others});
  const size_t neighbors =
      std::min(options.neighbors.value_or(std::max(kDefaultNeighbors, dimensions + 2)), others);
  if (dimensions == 0) return landmarks.projection_model(Matrix(0, landmarks.size()), neighbors, true);
  const std::vector<double> masses = landmarks.masses();
  const SparseMatrix form = error_form(data.context(), rebuilding_errors(landmarks, neighbors), masses);
  Modes modes = embed_parts(data.context(), form, masses, dimensions, options.seed);
  return landmarks.projection_model(std::move(modes.vectors), neighbors, modes.converged);
}

}  // namespace pgu
