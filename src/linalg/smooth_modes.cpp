#include "linalg/smooth_modes.h"

#include "base/error.h"
#include "kernels/product.h"
#include "linalg/lanczos.h"
#include "linalg/skyline_cholesky.h"
#include "linalg/symmetric_eigen.h"

// Both solvers work on y = roots * x, where `roots` are those of the masses' shares: the problem is then an
// ordinary symmetric one, and `roots` is the unit vector to leave out.
namespace pgu {
namespace {

void solve_dense(Context& context, const SparseMatrix& stiffness, const Array<double>& roots, Modes& modes) {
  const size_t size = stiffness.size();
  Matrix negated(size, size);
  double trace = 0;
  for (size_t i = 0; i < size; ++i) {
    for (const auto& [j, value] : stiffness[i]) negated[i][j] = -value / (roots[i] * roots[j]);
    trace -= negated[i][i];
  }
  for (size_t i = 0; i < size; ++i)
    kernels::add_scaled(negated[i], roots.data(), -2 * trace * roots[i], size);
  const SymmetricEigen eigen(context, std::move(negated));
  modes.vectors = eigen.vectors(modes.values.size());
  for (size_t m = 0; m < modes.values.size(); ++m) modes.values[m] = std::max(-eigen.values()[m], 0.0);
}

// The lowest values crowd together near 0. Those of the inverse lie far apart.
void solve_sparse(Context& context, const SparseMatrix& stiffness, const Array<double>& roots,
                  double total_mass, uint64_t seed, Modes& modes) {
  const size_t size = stiffness.size();
  LanczosPlan plan{
      .size = size, .count = modes.values.size(), .seed = seed, .restarts = 100, .tolerance = 1e-7};
  const Reservation memory = context.reserve(plan.bytes(), "the eigenvectors");
  const SkylineCholesky cholesky(context, stiffness);
  const auto remove_constant = [&](double* y) {
    kernels::add_scaled(y, roots.data(), -kernels::dot(y, roots.data(), size), size);
  };
  const auto inverse = [&](const double* in, double* out) {
    std::copy_n(in, size, out);
    remove_constant(out);
    for (size_t i = 0; i < size; ++i) out[i] *= roots[i];
    cholesky.solve(out);
    for (size_t i = 0; i < size; ++i) out[i] *= roots[i] * total_mass;
    remove_constant(out);
  };
  std::optional<Eigenpairs> pairs = run_lanczos(plan, inverse);
  if (!pairs) {
    // A second run takes the vectors as they are.
    modes.converged = false;
    plan.tolerance = HUGE_VAL;
    pairs = run_lanczos(plan, inverse);
  }
  if (!pairs) throw_unsolved("find the eigenvectors of the neighbor graph: the iteration broke down");
  modes.vectors = std::move(pairs->vectors);
  for (size_t m = 0; m < plan.count; ++m) modes.values[m] = total_mass / std::max(pairs->values[m], 1e-100);
}

}  // namespace

Modes smooth_modes(Context& context, const SparseMatrix& stiffness, const Array<double>& masses, size_t count,
                   uint64_t seed) {
  context.set_phase("finding eigenvectors");
  const size_t size = stiffness.size();
  Modes modes{Array<double>(count), Matrix(0, size)};
  if (count == 0) return modes;
  const double total = sum_of(masses);
  Array<double> roots(size);
  for (size_t i = 0; i < size; ++i) roots[i] = std::sqrt(masses[i] / total);
  if (size <= 4 * count + 64 || count > LanczosPlan::kMostCount) {
    solve_dense(context, stiffness, roots, modes);
  } else {
    solve_sparse(context, stiffness, roots, total, seed, modes);
  }
  for (size_t m = 0; m < count; ++m) {
    modes.values[m] /= total;
    for (size_t i = 0; i < size; ++i) modes.vectors[m][i] /= roots[i];
  }
  return modes;
}

}  // namespace pgu
