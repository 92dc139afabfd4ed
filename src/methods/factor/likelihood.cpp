#include "methods/factor/likelihood.h"

#include <cmath>
#include <numbers>

#include "linalg/dense.h"
#include "linalg/minimize.h"
#include "linalg/symmetric_eigen.h"
#include "methods/factor/tuning.h"

namespace pgu {

FactorLikelihood::FactorLikelihood(Context& context, const Matrix& correlation, uint64_t seed)
    : context_(context),
      correlation_(Panels<double>::of_rows(correlation.data(), correlation.rows(), correlation.rows())),
      random_(seed) {}

Matrix FactorLikelihood::times_scaled(Matrix rows, const Array<double>& scales) const {
  const auto scale_columns = [&] {
    for (size_t i = 0; i < rows.rows(); ++i) {
      for (size_t j = 0; j < size(); ++j) rows[i][j] *= scales[j];
    }
  };
  scale_columns();
  rows = multiply(context_, rows, correlation_);
  scale_columns();
  return rows;
}

// Subspace iteration from the last directions, which change little from step to step. The likelihood is exact
// for whatever directions it finds.
void FactorLikelihood::find_factors(size_t factors, int power_steps, FactorSolution& solution) const {
  Array<double> scales(size());
  for (size_t j = 0; j < size(); ++j) scales[j] = 1 / std::sqrt(solution.noise[j]);
  Matrix& directions = solution.directions;
  for (int step = 0; step < power_steps && directions.rows() < size(); ++step) {
    directions = times_scaled(std::move(directions), scales);
    orthonormalize(context_, directions);
  }
  const SymmetricEigen eigen(context_,
                             multiply(context_, times_scaled(directions, scales), transposed(directions)));
  directions = multiply(context_, eigen.vectors(directions.rows()), directions);
  solution.strengths.clear();
  for (size_t c = 0; c < factors && eigen.values()[c] > 1 + 1e-9; ++c)
    solution.strengths.push_back(eigen.values()[c]);
}

// Minus twice the log likelihood, less a constant. The gradient is by the logarithm of the noise above its
// least.
double FactorLikelihood::deviance(const FactorSolution& solution, Array<double>& gradient) const {
  double value = 0;
  for (const double strength : solution.strengths) value += std::log(strength) - strength + 1;
  for (size_t j = 0; j < size(); ++j) {
    const double noise = solution.noise[j];
    value += std::log(noise) + 1 / noise;
    gradient[j] = 1 - 1 / noise;
    for (size_t c = 0; c < solution.strengths.size(); ++c) {
      gradient[j] += solution.directions[c][j] * solution.directions[c][j] * (solution.strengths[c] - 1);
    }
    gradient[j] *= 1 - kLeastNoise / noise;
  }
  return value;
}

FactorSolution FactorLikelihood::maximize(size_t factors, const FactorSolution* near, double tolerance) {
  FactorSolution solution{Array<double>(size(), 0.5), Matrix(0, size())};
  // From next to no noise, a feature would never get its share back.
  for (size_t j = 0; j < size() && near != nullptr; ++j) solution.noise[j] = std::max(near->noise[j], 0.02);
  const size_t count = size() <= 3 * (factors + kSpareDirections) ? size() : factors + kSpareDirections;
  solution.directions.resize_rows(count);
  for (size_t c = 0; c < count; ++c) {
    for (size_t j = 0; j < size(); ++j)
      solution.directions[c][j] = count == size() ? static_cast<double>(c == j) : random_.symmetric();
  }
  if (count < size()) find_factors(factors, 6, solution);

  Array<double> position(size());
  for (size_t j = 0; j < size(); ++j) position[j] = std::log(solution.noise[j]);
  const Objective objective = [&](const Array<double>& at, Array<double>& gradient) {
    context_.set_phase("fitting factors");
    for (size_t j = 0; j < size(); ++j) solution.noise[j] = kLeastNoise + std::exp(at[j]);
    find_factors(factors, 2, solution);
    return deviance(solution, gradient);
  };
  const Minimum minimum = minimize(objective, position, tolerance, kMostSteps);
  Array<double> gradient(size());
  solution.log_likelihood =
      -(objective(position, gradient) + static_cast<double>(size()) * std::log(2 * std::numbers::pi)) / 2;
  solution.steps = minimum.steps;
  solution.converged = minimum.converged;
  return solution;
}

}  // namespace pgu
