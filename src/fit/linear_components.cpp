#include "fit/linear_components.h"

#include <cfloat>
#include <numeric>

#include "kernels/product.h"
#include "kernels/rows.h"
#include "linalg/dense.h"
#include "linalg/symmetric_eigen.h"

namespace pgu {

namespace {

// How many of these falling eigenvalues of a covariance are more than rounding. `mean` is that of the points.
size_t numerical_rank(const Array<double>& values, const Array<double>& mean) {
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  // Rounding in the sums, and in the values themselves when they lie far from zero. Constant columns have
  // none.
  double least = 4 * static_cast<double>(mean.size() + 8) * kEpsilon * values.front();
  for (const double offset : mean)
    least += std::min(std::pow(kEpsilon * offset / 2, 2), 1e-8 * values.front());
  return static_cast<size_t>(
      std::ranges::count_if(values, [&](double value) { return value > least && value > 0; }));
}

// Drops the components that single precision cannot tell from nothing. Its error in a product is in
// proportion to the two columns' deviations, so a small component along small columns stays.
void drop_rounding(LinearMap::Parameters& map, const Array<double>& column_variances) {
  const double error = 0x1p-21 * std::sqrt(static_cast<double>(column_variances.size()));
  size_t kept = 0;
  for (size_t c = 0; c < map.variances.size(); ++c) {
    double along = 0;
    for (size_t j = 0; j < column_variances.size(); ++j)
      along += map.loadings[c][j] * map.loadings[c][j] * column_variances[j];
    if (map.variances[c] <= error * along) continue;
    if (kept < c) map.loadings.set_row(kept, map.loadings[c]);
    map.variances[kept++] = map.variances[c];
  }
  map.variances.resize(kept);
  map.scales.resize(kept);
  map.loadings.resize_rows(kept);
}

// The products of the rows with each other have the covariance's eigenvalues.
Matrix products_of_rows(Context& context, const Matrix& rows) {
  constexpr size_t kBand = 32;
  constexpr size_t kDepth = 256;
  const size_t side = round_up(rows.rows(), 8);
  const size_t bands = divide_up(rows.rows(), kBand);
  Matrix padded(side, side);
  Panels<double> part;
  for (size_t first = 0; first < rows.columns(); first += kDepth) {
    part.reshape(rows.rows(), std::min(kDepth, rows.columns() - first));
    context.parallel_for(bands, 20.0 * static_cast<double>(side * kDepth), [&](size_t band, size_t) {
      for (size_t i = band * kBand; i < std::min((band + 1) * kBand, rows.rows()); ++i)
        part.set_point(i, rows[i] + first);
    });
    context.parallel_for(bands, static_cast<double>(padded.size() * kDepth), [&](size_t task, size_t) {
      const size_t start = (bands - 1 - task) * kBand;
      kernels::add_gram(part.view(), start, std::min(start + kBand, rows.rows()), padded.data());
    });
  }
  if (side == rows.rows()) return padded;
  Matrix products(rows.rows(), rows.rows());
  for (size_t i = 0; i < rows.rows(); ++i) products.set_row(i, padded[i]);
  return products;
}

// Each eigenvector of those products says how to mix the rows into a component.
Matrix mixed_rows(Context& context, const Matrix& mixes, const Matrix& rows, const Array<double>& values) {
  constexpr size_t kFewMixes = 16;
  Matrix mixed(mixes.rows(), rows.columns());
  if (mixes.rows() > kFewMixes) mixed = multiply(context, mixes, rows);
  for (size_t i = 0; i < rows.rows() && mixes.rows() <= kFewMixes; ++i) {
    for (size_t c = 0; c < mixes.rows(); ++c)
      kernels::add_scaled(mixed[c], rows[i], mixes[c][i], rows.columns());
  }
  // Rounding in the large components tilts the very small ones.
  if (mixed.rows() > 0 && values[mixed.rows() - 1] < 1e-5 * values.front()) orthonormalize(context, mixed);
  for (size_t c = 0; c < mixed.rows(); ++c)
    kernels::divide(mixed[c], mixed.columns(),
                    std::sqrt(std::max(kernels::dot(mixed[c], mixed[c], mixed.columns()), DBL_MIN)));
  return mixed;
}

}  // namespace

LinearMap::Parameters principal_components(StreamedRows& rows, std::optional<size_t> n, double share) {
  const size_t width = rows.encoding.width();
  const double correction = sample_correction(rows.count);
  LinearMap::Parameters map{.mean = std::move(rows.moments.mean)};
  const Matrix& few = rows.moments.rows;
  Matrix products = few.rows() > 0 ? products_of_rows(rows.context, few) : std::move(rows.moments.covariance);
  Array<double> diagonal(products.rows());
  for (size_t j = 0; j < products.rows(); ++j)
    map.total_variance += diagonal[j] = products[j][j] * correction;
  const SymmetricEigen eigen(rows.context, std::move(products), n.value_or(width));
  const size_t rank = numerical_rank(eigen.values(), map.mean);
  const double enough = share == 1 ? HUGE_VAL : share * map.total_variance * (1 - 1e-12);
  double kept = 0;
  for (size_t c = 0; c < rank && (n ? c < *n : kept < enough); ++c) {
    map.variances.push_back(eigen.values()[c] * correction);
    map.scales.push_back(1);
    kept += map.variances.back();
  }
  map.loadings = eigen.vectors(map.variances.size());
  if (rows.moments.is_rounded) drop_rounding(map, diagonal);
  if (few.rows() > 0) map.loadings = mixed_rows(rows.context, map.loadings, few, eigen.values());
  for (size_t c = 0; c < map.loadings.rows(); ++c) fix_sign(map.loadings[c], width);
  map.total_variance = std::max(map.total_variance, kept);
  return map;
}

LinearMap::Parameters arrange_components(Array<double> mean, const Matrix& loadings, const Matrix& unmixing,
                                         double total_variance) {
  const size_t width = mean.size();
  Array<double> variances(loadings.rows());
  for (size_t c = 0; c < loadings.rows(); ++c) variances[c] = kernels::dot(loadings[c], loadings[c], width);
  Array<size_t> order(loadings.rows());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](size_t c) { return -variances[c]; });

  LinearMap::Parameters map{std::move(mean),
                            Matrix(order.size(), width),
                            Matrix(order.size(), width),
                            Array<double>(order.size(), 1),
                            {},
                            total_variance};
  for (size_t c = 0; c < order.size(); ++c) {
    map.loadings.set_row(c, loadings[order[c]]);
    kernels::add_scaled(map.unmixing[c], unmixing[order[c]], fix_sign(map.loadings[c], width), width);
    map.variances.push_back(variances[order[c]]);
  }
  return map;
}

}  // namespace pgu
