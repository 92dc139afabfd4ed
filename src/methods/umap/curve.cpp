#include "methods/umap/curve.h"

#include <algorithm>
#include <cmath>

namespace pgu {

// Least squares on the distances that umap-learn uses, by Gauss-Newton steps in log(a) and b.
kernels::MapCurve curve_for(double min_dist) {
  constexpr int kDistances = 300;
  constexpr double kFarthest = 3;
  constexpr int kSteps = 8;
  double log_a = 0;
  double b = 1;
  for (int step = 0; step < kSteps; ++step) {
    double aa = 0;
    double ab = 0;
    double bb = 0;
    double toward_a = 0;
    double toward_b = 0;
    for (int i = 1; i < kDistances; ++i) {
      const double distance = kFarthest * i / (kDistances - 1);
      const double log_squared = 2 * std::log(distance);
      const double value = 1 / (1 + std::exp(log_a + b * log_squared));
      const double error = std::exp(std::min(min_dist - distance, 0.0)) - value;
      const double by_a = -value * (1 - value);
      const double by_b = by_a * log_squared;
      aa += by_a * by_a;
      ab += by_a * by_b;
      bb += by_b * by_b;
      toward_a += by_a * error;
      toward_b += by_b * error;
    }
    const double determinant = aa * bb - ab * ab;
    log_a += (bb * toward_a - ab * toward_b) / determinant;
    b += (aa * toward_b - ab * toward_a) / determinant;
  }
  return {static_cast<float>(std::exp(log_a)), static_cast<float>(b)};
}

}  // namespace pgu
