#pragma once

#include "neighbors/neighbor_search.h"
#include "rows/dataset.h"

namespace pgu {

// How finely the rows were recorded. Structure below that is none.

// If most points lie in many tiny clumps, as copies of rows with a trace of noise do: a squared distance that
// is far more than a clump's width, and far less than the way to the next. Otherwise 0.
double clump_distance(Context& context, const NeighborSearch& search);

// Each point takes in the later ones within this squared distance.
PointSet merge_clumps(Context& context, const NeighborSearch& search, const Array<double>& weights,
                      double squared);

// The square of the longest step between the values of a column that was rounded, or 0. Values within the
// squared distance `noise` are one.
double rounding_step(const Matrix& points, const Array<double>& weights, double noise);

}  // namespace pgu
