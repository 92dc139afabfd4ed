#include "fit/graph/smooth_modes.h"

#include <Spectra/SymEigsSolver.h>

#include <numeric>

#include "base/random.h"
#include "fit/graph/envelope_cholesky.h"
#include "fit/linalg/symmetric_eigen.h"
#include "kernels/product.h"

// Both solvers work on y = roots * x, where `roots` are those of the masses' shares: the problem is then an
// ordinary symmetric one, and `roots` is the unit vector to leave out.
namespace pgu {
namespace {

// Spectra cannot be cancelled during a restart, whose work grows with the square of the vectors.
constexpr size_t kMostLanczosModes = 128;

void solve_dense(Context& context, const SparseMatrix& stiffness, const std::vector<double>& roots,
                 Modes& modes) {
  const size_t size = stiffness.size();
  const Reservation memory =
      context.reserve(2 * std::pow(size, 2) * sizeof(double), "the eigenvectors of this many landmarks");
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
struct Inverse {
  using Scalar = double;

  const EnvelopeCholesky& cholesky;
  const std::vector<double>& roots;
  double scale;

  Eigen::Index rows() const { return static_cast<Eigen::Index>(roots.size()); }
  Eigen::Index cols() const { return rows(); }
  void remove_constant(double* y) const {
    kernels::add_scaled(y, roots.data(), -kernels::dot(y, roots.data(), roots.size()), roots.size());
  }
  void perform_op(const double* in, double* out) const {
    std::copy_n(in, roots.size(), out);
    remove_constant(out);
    for (size_t i = 0; i < roots.size(); ++i) out[i] *= roots[i];
    cholesky.solve(out);
    for (size_t i = 0; i < roots.size(); ++i) out[i] *= roots[i] * scale;
    remove_constant(out);
  }
};

void solve_sparse(Context& context, const SparseMatrix& stiffness, const std::vector<double>& roots,
                  double total_mass, uint64_t seed, Modes& modes) {
  constexpr int kMostRestarts = 100;
  const size_t size = stiffness.size();
  const size_t count = modes.values.size();
  const size_t basis = 2 * count + 10;
  const Reservation memory =
      context.reserve(static_cast<double>(2 * basis * size * sizeof(double)), "the eigenvectors");
  const EnvelopeCholesky cholesky(context, stiffness);
  Inverse inverse{cholesky, roots, total_mass};
  Random random(seed);
  std::vector<double> start(size);
  for (double& value : start) value = random.symmetric();

  Spectra::SymEigsSolver<Inverse> solver(inverse, static_cast<Eigen::Index>(count),
                                         static_cast<Eigen::Index>(basis));
  // Spectra returns only the vectors that meet its tolerance, so a second run takes them as they are.
  for (const double tolerance : {1e-7, HUGE_VAL}) {
    solver.init(start.data());
    solver.compute(Spectra::SortRule::LargestAlge, kMostRestarts, tolerance);
    if (solver.info() == Spectra::CompInfo::Successful) break;
    modes.converged = false;
  }
  const Eigen::VectorXd values = solver.eigenvalues();
  const Eigen::MatrixXd vectors = solver.eigenvectors();
  modes.vectors = Matrix(count, size);
  std::copy_n(vectors.data(), vectors.size(), modes.vectors.data());
  for (Eigen::Index m = 0; m < values.size(); ++m) modes.values[m] = total_mass / std::max(values[m], 1e-100);
}

}  // namespace

Modes smooth_modes(Context& context, const SparseMatrix& stiffness, const std::vector<double>& masses,
                   size_t count, uint64_t seed) {
  context.set_phase("finding eigenvectors");
  const size_t size = stiffness.size();
  Modes modes{std::vector<double>(count), Matrix(0, size)};
  if (count == 0) return modes;
  modes.memory =
      context.reserve(static_cast<double>((2 * count + 2) * size * sizeof(double)), "the eigenvectors");
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  std::vector<double> roots(size);
  for (size_t i = 0; i < size; ++i) roots[i] = std::sqrt(masses[i] / total);
  if (size <= 4 * count + 64 || count > kMostLanczosModes) {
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
