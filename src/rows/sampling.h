#pragma once

#include <functional>

#include "rows/dataset.h"

namespace pgu {

// A linear map that shortens points as they are sampled.
struct Projection {
  size_t width = 0;  // 0 to keep points as they are
  double work_per_row = 0;
  std::function<void(const double* points, size_t count, double* out)> apply;
};

// Writes how much each row of a tile matters. Over all rows, weight times importance sums to `total`.
struct Importance {
  double total = 0;
  double work_per_row = 0;
  std::function<void(const Tile& tile, double* out)> measure;
};

// About `rows` rows, or all if there are no more. A row's chance follows its weight and importance, so heavy
// rows are never lost. The draw depends only on the data and the seed.
PointSet draw_sample(const Dataset& data, size_t rows, const Projection& projection = {},
                     const Importance& importance = {}, uint64_t seed = 0);

// Distinct rows can be one point: under the cosine metric, or once missing values are filled in.
void merge_equal_points(Context& context, PointSet& set);

// The weighted mean and variance of each column.
struct ColumnMoments {
  Array<double> means;
  Array<double> variances;
};
ColumnMoments column_moments(const PointSet& set);

// For each column, the variance of rounding to the smallest step between its values; 0 if it is constant.
Array<double> rounding_variances(const PointSet& set);

}  // namespace pgu
