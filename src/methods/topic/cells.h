#pragma once

#include "methods/topic/communities.h"
#include "methods/topic/prototypes.h"

// Rows are gathered into small cells, of which the topics of every level are made.
namespace pgu::topic {

// Nodes with a place and a weight: cells, or groups of them.
struct Cells {
  size_t size() const { return weights.size(); }
  Cells grouped(Context& context, const Grouping& groups) const;

  Network network;
  MatrixOf<float> positions;  // as Prototypes::offsets
  Array<double> weights;      // their shares of all rows, above 0
};

// A row for each group, each of which must have weight.
MatrixOf<float> weighted_means(const MatrixOf<float>& positions, const Array<double>& weights,
                               const Grouping& groups);

// The squared distances from some positions to one position at a time.
class Ruler {
 public:
  explicit Ruler(const MatrixOf<float>& positions);

  void move(size_t index, const float* position) { panels_.set_point(index, position); }
  // Valid until the next call.
  const Array<float>& from(const float* position);

 private:
  Panels<float> panels_;
  Array<float> ceilings_;
  Array<float> zeros_;
  Array<float> squared_;
};

struct Nearest {
  // For each row.
  Array<uint32_t> prototypes;
  Array<double> squared;
  // For each prototype, of its rows.
  Array<double> weights;
  Array<double> counts;
};

Nearest nearest_prototypes(const Dataset& data, const Prototypes& prototypes);

// The center of each group of rows, for the metric. Rows with a label of `count` or more are left out.
Matrix centers_of(const Dataset& data, const Array<uint32_t>& labels, size_t count);

// `rows` are those of the graph. There are enough communities to make `topics` of.
Grouping small_communities(const Dataset& rows, const FuzzyGraph& graph, size_t topics, uint64_t seed);

// The centers of the groups, or of the largest if a model has no room for all.
Prototypes place_prototypes(const Dataset& rows, const Grouping& cells);

// A cell for each prototype that has weight. Any other prototype joins the nearest cell.
Grouping form_cells(Context& context, const Prototypes& prototypes, const Array<double>& weights);

}  // namespace pgu::topic
