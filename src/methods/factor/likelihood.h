#pragma once

#include "base/context.h"
#include "base/matrix.h"
#include "base/random.h"
#include "kernels/panels.h"

namespace pgu {

// A factor model of a correlation matrix. With the noise scaled to 1, the factors are the leading
// eigenvectors.
struct FactorSolution {
  Array<double> noise;
  Matrix directions;          // orthonormal; more than there are factors
  Array<double> strengths;    // their eigenvalues, for the factors: all above 1
  double log_likelihood = 0;  // the mean per row
  size_t steps = 0;
  bool converged = false;
};

// Maximizes the likelihood over the noise variances alone, the best loadings for each being known (Jöreskog,
// 1967).
class FactorLikelihood {
 public:
  // `correlation` is whole, not a triangle.
  FactorLikelihood(Context& context, const Matrix& correlation, uint64_t seed);

  // `near` is a solution to start from, if there is one. Factors that explain nothing are left out.
  FactorSolution maximize(size_t factors, const FactorSolution* near, double tolerance);

 private:
  size_t size() const { return correlation_.points(); }
  Matrix times_scaled(Matrix rows, const Array<double>& scales) const;
  void find_factors(size_t factors, int power_steps, FactorSolution& solution) const;
  double deviance(const FactorSolution& solution, Array<double>& gradient) const;

  Context& context_;
  Panels<double> correlation_;
  Random random_;
};

}  // namespace pgu
