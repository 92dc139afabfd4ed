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
  bool of_features = false;
};

struct Measure {
  // Means and squares are of features, in their own units, instead of points.
  bool of_features = false;
  // With that, the points come first in each row of the totals, until take_point_means().
  bool also_of_points = false;
  // Summed into ClusterTotals::tally. Called on any thread, with the losses of the tile's rows.
  std::function<double(const Tile& tile, const double* losses)> tally;
  // What the clustering gives each row, if that is known already. There is no tally then.
  const uint32_t* labels = nullptr;
};

ClusterTotals measure_clusters(const Dataset& data, const Clustering& clustering,
                               const Measure& measure = {});

Matrix take_point_means(ClusterTotals& totals, size_t width);

void require_storable_clusters(const Dataset& data, size_t k);

enum class Numbering { kByShare, kByLabel };

// Makes the model: numbers the clusters, and adds their profiles and the ranks of anomaly scores.
// `totals` are from measure_clusters with this very clustering; without them, it is run here.
Model describe_clusters(const Dataset& data, std::unique_ptr<Clustering> clustering,
                        std::optional<ClusterTotals> totals = std::nullopt,
                        Numbering numbering = Numbering::kByShare);
// The same, with `totals` of features, and with a number for each label that the caller has chosen.
Model describe_numbered_clusters(const Dataset& data, std::unique_ptr<Clustering> clustering,
                                 ClusterTotals totals, Array<uint32_t> numbers);

// Counts from a sample are fractions. Rounds them so that they still sum to `rows`.
Array<double> whole_sizes(const Array<double>& counts, double rows);

}  // namespace pgu
