#include "base/random.h"
#include "fit/landmark_models.h"
#include "kernels/product.h"
#include "linalg/dense.h"
#include "linalg/smooth_modes.h"
#include "methods/all.h"
#include "model/landmark_map.h"
#include "neighbors/neighbor_graph.h"

namespace pgu {
namespace {

// The factor behind the eigenvectors may grow with the square of the landmarks, and the lowest eigenvalues
// sink into rounding as landmarks get denser.
constexpr size_t kDefaultLandmarks = 5000;
constexpr size_t kDefaultNeighbors = 12;
constexpr Option<size_t> kNeighbors = neighbors_option();

// How many directions the landmarks span, if that is less than `most`.
size_t rank_up_to(const Landmarks& landmarks, size_t most) {
  Context& context = landmarks.context();
  const size_t width = landmarks.search().width();
  Matrix mixes(most, width);
  Random random(most);
  for (size_t i = 1; i < landmarks.size(); ++i) {
    context.poll();
    for (size_t m = 0; m < most; ++m) {
      const double share = random.symmetric();
      for (size_t j = 0; j < width; ++j)
        mixes[m][j] += share * (landmarks.point(i)[j] - landmarks.point(0)[j]);
    }
  }
  orthonormalize(context, mixes);
  return static_cast<size_t>(std::lround(kernels::dot(mixes.data(), mixes.data(), mixes.size())));
}

// A set of landmarks with no neighbor outside it can move freely. Each such set is a part, along with the
// landmarks that lead to it. Returns the part of each landmark, named by one of its members.
Array<uint32_t> find_parts(Context& context, const SparseMatrix& nearest) {
  constexpr uint32_t kNone = UINT32_MAX;
  const SparseMatrix leads_to = nearest.transposed(context);
  Array<uint32_t> parts;
  Array<uint32_t> starts(nearest.size());
  std::ranges::iota(starts, 0);
  // Of the starts that the first round needs, the later ones lie nearer to the closed sets.
  for (int round = 0; round < 2; ++round) {
    parts.assign(nearest.size(), kNone);
    for (const uint32_t start : std::exchange(starts, {})) {
      if (parts[start] != kNone) continue;
      starts.push_back(parts[start] = start);
      for (Array<uint32_t> open{start}; !open.empty();) {
        context.poll();
        const uint32_t reached = open.back();
        open.pop_back();
        for (const auto& [follower, squared] : leads_to[reached]) {
          if (parts[follower] != kNone) continue;
          parts[follower] = start;
          open.push_back(follower);
        }
      }
    }
    std::ranges::reverse(starts);
  }
  return parts;
}

// Row i takes the values at the landmarks to the error of rebuilding landmark i from the neighbors in its
// part.
SparseMatrix rebuilding_errors(const Landmarks& landmarks, size_t neighbors) {
  Context& context = landmarks.context();
  const SparseMatrix nearest = nearest_neighbors(landmarks, neighbors);
  const Array<uint32_t> parts = find_parts(context, nearest);
  const Matrix& points = landmarks.search().points();
  SparseMatrix errors = SparseMatrix::with_equal_rows(landmarks.size(), neighbors + 1);
  const Poll poll = [&] { context.poll(); };
  landmarks.for_ranges([&](uint32_t first, uint32_t last) {
    Array<Neighbor> around;
    Array<double> weights;
    for (uint32_t i = first; i < last; ++i) {
      context.poll();
      around.clear();
      for (const auto& [index, squared] : nearest[i]) {
        if (parts[index] == parts[i]) around.push_back({index, squared});
      }
      rebuilding_weights(points[i], points, around, weights, poll);
      std::ranges::fill(errors[i], SparseMatrix::Entry{i, 0});
      for (size_t j = 0; j < around.size(); ++j) errors[i][j] = {around[j].index, -weights[j]};
      errors[i][neighbors].value = 1;
    }
  });
  return errors;
}

// The quadratic form of the squared errors, summed by mass.
SparseMatrix error_form(Context& context, const SparseMatrix& errors, const Array<double>& masses) {
  const SparseMatrix uses = errors.transposed(context);
  return SparseMatrix::build(context, errors.size(), 4 * errors.entries(), [&](uint32_t i, const auto& add) {
    for (const auto& [row, share] : uses[i]) {
      for (const auto& [j, value] : errors[row]) add(j) += masses[row] * (share * value);
    }
  });
}

struct Part {
  Array<uint32_t> members;  // ascending
  double mass = 0;
};

// The connected parts of the graph, heaviest first.
Array<Part> parts_of(Context& context, const SparseMatrix& form, const Array<double>& masses) {
  DisjointSets sets = form.connected_sets(context);
  Array<Part> parts(form.size());
  for (uint32_t i = 0; i < form.size(); ++i) {
    Part& part = parts[sets.root(i)];
    part.members.push_back(i);
    part.mass += masses[i];
  }
  std::erase_if(parts, [](const Part& part) { return part.members.empty(); });
  std::ranges::stable_sort(parts, [](const Part& a, const Part& b) { return a.mass > b.mass; });
  return parts;
}

Modes part_modes(Context& context, const SparseMatrix& form, const Array<double>& masses,
                 const Array<uint32_t>& members, size_t dimensions, uint64_t seed) {
  if (members.size() == form.size()) return smooth_modes(context, form, masses, dimensions, seed);
  Array<double> own_masses;
  own_masses.reserve(members.size());
  for (const uint32_t member : members) own_masses.push_back(masses[member]);
  const SparseMatrix own_form =
      SparseMatrix::build(context, members.size(), 0, [&](uint32_t i, const auto& add) {
        for (const auto& [j, value] : form[members[i]])
          add(static_cast<uint32_t>(std::ranges::lower_bound(members, j) - members.begin())) = value;
      });
  return smooth_modes(context, own_form, own_masses, std::min(dimensions, members.size() - 1), seed);
}

// Solved together, each part would collapse to a point. They are solved apart, and lined up along the first
// axis.
Modes embed_parts(Context& context, const SparseMatrix& form, const Array<double>& masses, size_t dimensions,
                  uint64_t seed) {
  constexpr double kGap = 1;
  Modes whole{.vectors = Matrix(dimensions, form.size())};
  double edge = 0;
  const Array<Part> parts = parts_of(context, form, masses);
  for (const auto& [members, mass] : parts) {
    Modes modes = part_modes(context, form, masses, members, dimensions, seed);
    whole.converged &= modes.converged;
    for (double& value : modes.vectors) value *= std::sqrt(mass / parts.front().mass);
    const auto [least, most] = std::minmax_element(modes.vectors[0], modes.vectors[1]);
    for (size_t i = 0; i < members.size(); ++i) {
      for (size_t c = 0; c < modes.vectors.rows(); ++c) whole.vectors[c][members[i]] = modes.vectors[c][i];
      whole.vectors[0][members[i]] += edge - *least;
    }
    edge += *most - *least + kGap;
  }
  return whole;
}

// Locally linear embedding (Roweis and Saul).
Model fit_lle(const Dataset& data, AppliedOptions& options) {
  const Landmarks landmarks(data, landmark_plan(data, options, kDefaultLandmarks));
  const size_t others = landmarks.size() - 1;
  const size_t dimensions =
      rank_up_to(landmarks, std::min({options->n.value_or(2), data.encoding().features().size(), others}));
  const size_t neighbors =
      std::min(options.use(kNeighbors, std::max(kDefaultNeighbors, dimensions + 2)), others);
  options.record(kNeighbors, std::max<size_t>(neighbors, 1));
  if (dimensions == 0) return projection_model(landmarks, Matrix(0, landmarks.size()), neighbors, true);
  const Array<double> masses = landmarks.masses();
  const SparseMatrix form = error_form(data.context(), rebuilding_errors(landmarks, neighbors), masses);
  Modes modes = embed_parts(data.context(), form, masses, dimensions, options->seed);
  return projection_model(landmarks, std::move(modes.vectors), neighbors, modes.converged);
}

constexpr const OptionSpec* kOptions[] = {&kLandmarks, &kNeighbors, &kMetricOption};

}  // namespace

const Method lle_fit{.name = "lle",
                     .function = "lle_fit",
                     .n = SecondArgument::count("number of dimensions"),
                     .options = kOptions,
                     .work = fit_lle};

}  // namespace pgu
