#pragma once

#include <cstdint>

#include "kernels/panels.h"

namespace pgu::kernels {

// A Gaussian whose whitening matrix W turns x - mean into a standard normal.
struct Gaussian {
  const double* mean;
  const double* whitening;  // `depth` entries if diagonal, otherwise the lower triangle row by row
  bool diagonal;
  double log_scale;  // the logarithm of the density at the mean
};

// out[p] = log density at point p. `out` has room for the padded points. A point gives the same bits alone as
// in a batch. `scratch` holds depth * PanelsView::kStep values.
void gaussian_log_densities(PanelsView<double> points, const Gaussian& gaussian, double* out,
                            double* scratch);

// The same bits for one point under many Gaussians, each given as its log_scale, mean and whitening in a row.
// `out` has room for the padded Gaussians.
void point_log_densities(const double* point, size_t depth, PanelsView<double> gaussians, bool diagonal,
                         double* out, double* scratch);

// `terms` is k by stride, with a column of logarithms for each of `count` points. Turns each column into
// shares that sum to 1, and writes the logarithm of its sum. `stride` is PanelsView::padded(count), or 1 for
// one point.
void normalize_logs(double* terms, size_t k, size_t count, size_t stride, double* log_sums);

// For `terms` as above, the first row that holds each column's largest entry.
void largest_terms(const double* terms, size_t k, size_t count, size_t stride, uint32_t* rows);

}  // namespace pgu::kernels
