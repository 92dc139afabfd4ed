#include "linalg/lanczos.h"

#include <Spectra/SymEigsSolver.h>

#include "base/random.h"

namespace pgu {
namespace {

struct Operator {
  using Scalar = double;

  Eigen::Index size;
  const std::function<void(const double*, double*)>& perform_op;

  Eigen::Index rows() const { return size; }
  Eigen::Index cols() const { return size; }
};

}  // namespace

std::optional<Eigenpairs> run_lanczos(const LanczosPlan& plan,
                                      const std::function<void(const double*, double*)>& product) {
  Random random(plan.seed);
  Array<double> start(plan.size);
  for (double& value : start) value = random.symmetric();

  Operator matrix{static_cast<Eigen::Index>(plan.size), product};
  Spectra::SymEigsSolver<Operator> solver(matrix, static_cast<Eigen::Index>(plan.count),
                                          static_cast<Eigen::Index>(plan.basis()));
  solver.init(start.data());
  try {
    solver.compute(Spectra::SortRule::LargestAlge, static_cast<Eigen::Index>(plan.restarts), plan.tolerance);
  } catch (const std::runtime_error&) {
    return std::nullopt;  // The iteration broke down.
  }
  if (solver.info() != Spectra::CompInfo::Successful) return std::nullopt;
  const Eigen::VectorXd values = solver.eigenvalues();
  const Eigen::MatrixXd vectors = solver.eigenvectors();
  Eigenpairs pairs{{values.begin(), values.end()}, Matrix(plan.count, plan.size)};
  std::copy_n(vectors.data(), vectors.size(), pairs.vectors.data());
  return pairs;
}

}  // namespace pgu
