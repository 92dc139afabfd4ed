#pragma once

#include "base/random.h"
#include "rows/sampling.h"

// k-means on a sample in memory.
namespace pgu {

struct SearchPlan {
  size_t k = 1;
  size_t rows = SIZE_MAX;  // The search uses this prefix of the sample, and the last steps all of it.
  size_t restarts = 1;
  bool breathes = true;
  const Matrix* start = nullptr;  // in place of the first seeding
  double tolerance = 0;
  size_t steps = 300;
  bool is_region = false;  // of a larger search
};

struct SearchResult {
  Matrix centers;
  double error = 0;  // over the sample, with its weights
  size_t steps = 0;  // the last ones
};

SearchResult search_centers(Context& context, const PointSet& sample, const SearchPlan& plan, Random& random);

// Leaves the centers where they are, except that those without rows, or missing up to `k`, go where the error
// is highest.
SearchResult restart_empty_centers(Context& context, const PointSet& sample, const Matrix& centers, size_t k);

// How many rows a search for k centers needs.
size_t search_rows(size_t k);

struct SampleRequest {
  size_t rows;
  Projection projection;
};

// Draws a sample that favors the rows which k rough centers of the pilot serve badly. The pilot's points have
// been through `pilot_projection`.
PointSet resample_by_error(const Dataset& data, PointSet pilot, const Projection& pilot_projection, size_t k,
                           const SampleRequest& request, Random& random);

// Favors the rows that these centers serve badly, so that a sample keeps small, remote clusters.
// `error` is the dataset's, and the centers are in the space of `projection`. A center's bonus is added to
// the importance of its rows.
Importance importance_of_error(const Dataset& data, Matrix centers, double error,
                               const Projection& projection = {}, Array<double> bonuses = {});

}  // namespace pgu
