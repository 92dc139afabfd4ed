#pragma once

#include "base/context.h"
#include "model/model.h"

namespace pgu {

// How much a clustering whose size was chosen has found.
enum class Structure : uint8_t { kNone, kWeak, kClear };

// Without a clear answer, people can work with this many clusters.
constexpr size_t kFewClusters = 12;

// Scores the k of a falling curve by how far each lies below the chord from the first loss to the last: the
// lowest score is the knee, after which a cluster gains less than they do on average. `losses` start at k
// = 1.
Array<double> knee_scores(std::span<const double> losses);

// Adds the fact, and sends a notice unless the structure is clear and `k_max` has had no say.
void report_structure(Context& context, Structure structure, bool at_k_max, Model& model);

}  // namespace pgu
