#pragma once

#include "base/random.h"
#include "model/model.h"
#include "rows/sampling.h"

namespace pgu {

struct KRange {
  size_t least;
  size_t most;
};

struct ErrorCurve {
  std::vector<KScore> scores;   // by rising k; the lowest score is the best
  std::vector<Matrix> centers;  // for each score, if they were asked for
  size_t best = 0;              // an index into `scores`
  double bend = 0;              // at the best; see Elbow
  Array<double> bends;          // for each score
  Array<double> errors;         // of every k from 1, also outside the range
  bool is_exact = false;        // the errors are those of all rows, in full
};

struct CurvePlan {
  KRange range;
  size_t full_width;     // of the points, before any projection
  double evidence;       // see Dataset
  double remainder = 0;  // the error that projection has hidden
  bool keep_centers = false;
};

// Starts from more clusters than the range allows, and merges the cheapest pair at each step, so that each k
// costs only a few of Lloyd's steps.
ErrorCurve trace_error_curve(Context& context, const PointSet& sample, const CurvePlan& plan, Random& random);

// Takes the best elbow among the first few k, and drops the other scores.
void prefer_few(ErrorCurve& curve);

// Scores by the knee in place of the elbow. Only k from 2 to `most` get a score.
void prefer_knee(ErrorCurve& curve, size_t most);

// The number of clusters that the curve starts from.
size_t curve_top(KRange range);

}  // namespace pgu
