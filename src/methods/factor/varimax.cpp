#include "methods/factor/varimax.h"

#include <cmath>

#include "methods/factor/tuning.h"

namespace pgu {
namespace {

// The angle in the plane of two factors at which their squared loadings vary most.
double best_angle(const double* first, const double* second, size_t width) {
  double differences = 0;
  double products = 0;
  double real = 0;
  double imaginary = 0;
  for (size_t j = 0; j < width; ++j) {
    const double difference = first[j] * first[j] - second[j] * second[j];
    const double product = 2 * first[j] * second[j];
    differences += difference;
    products += product;
    real += difference * difference - product * product;
    imaginary += 2 * difference * product;
  }
  const auto count = static_cast<double>(width);
  real -= (differences * differences - products * products) / count;
  imaginary -= 2 * differences * products / count;
  return std::hypot(real, imaginary) < 1e-12 ? 0 : std::atan2(imaginary, real) / 4;
}

void rotate(Matrix& rows, size_t a, size_t b, double angle) {
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  for (size_t j = 0; j < rows.columns(); ++j) {
    const double first = rows[a][j];
    rows[a][j] = cosine * first + sine * rows[b][j];
    rows[b][j] = cosine * rows[b][j] - sine * first;
  }
}

}  // namespace

std::pair<Matrix, bool> varimax_rotation(Context& context, Matrix loadings) {
  const size_t k = loadings.rows();
  for (size_t j = 0; j < loadings.columns(); ++j) {
    double shared = 0;
    for (size_t c = 0; c < k; ++c) shared += loadings[c][j] * loadings[c][j];
    for (size_t c = 0; c < k && shared > 0; ++c) loadings[c][j] /= std::sqrt(shared);
  }
  Matrix rotation(k, k);
  for (size_t c = 0; c < k; ++c) rotation[c][c] = 1;
  double largest = 1;
  for (int sweep = 0; sweep < kMostSweeps && largest > kLeastAngle; ++sweep) {
    largest = 0;
    for (size_t a = 0; a < k; ++a) {
      context.set_phase("rotating factors");
      for (size_t b = a + 1; b < k; ++b) {
        const double angle = best_angle(loadings[a], loadings[b], loadings.columns());
        rotate(loadings, a, b, angle);
        rotate(rotation, a, b, angle);
        largest = std::max(largest, std::abs(angle));
      }
    }
  }
  return {std::move(rotation), largest <= kSettledAngle};
}

}  // namespace pgu
