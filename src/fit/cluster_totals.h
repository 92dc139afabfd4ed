#pragma once

#include <functional>

#include "model/model.h"
#include "rows/dataset.h"

// The pass that assigns every row with the model's own scorer.
namespace pgu {

// Indexed by label; the last entry is noise.
struct ClusterTotals {
  Array<double> weights;
  Array<double> counts;
  Matrix means;
  Matrix squares;  // weighted, about the means
  double tally = 0;
};

struct Measure {
  // Means and squares are of features, in their own units, instead of points.
  bool of_features = false;
  // Summed into ClusterTotals::tally. Called on any thread, with the losses of the tile's rows.
  std::function<double(const Tile& tile, const double* losses)> tally;
};

ClusterTotals measure_clusters(const Dataset& data, const Clustering& clustering,
                               const Measure& measure = {});

void require_storable_clusters(const Dataset& data, size_t k);

enum class Numbering { kByShare, kByLabel };

// Makes the model: numbers the clusters, and adds their profiles and the ranks of anomaly scores.
// `totals` are of points, from measure_clusters with this very clustering; without them, it is run here.
Model describe_clusters(const Dataset& data, std::unique_ptr<Clustering> clustering,
                        std::optional<ClusterTotals> totals = std::nullopt,
                        Numbering numbering = Numbering::kByShare);

}  // namespace pgu
