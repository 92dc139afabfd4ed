#include "fit/landmark_models.h"
#include "methods/all.h"
#include "methods/umap/atlas.h"
#include "methods/umap/curve.h"
#include "methods/umap/descent.h"
#include "methods/umap/start.h"
#include "methods/umap/tuning.h"

// UMAP (McInnes, Healy and Melville).
namespace pgu {
namespace {

using namespace umap_tuning;

constexpr Option<size_t> kNeighbors = neighbors_option(15);
constexpr Option<double> kMinDist = share_option("min_dist", 0, "0.1", 0.1);

// Centered, and with a row for each position in the index.
MatrixOf<float> places_by_position(Context& context, const MatrixOf<float>& axes, const CellIndex& index) {
  MatrixOf<float> places(index.size(), axes.rows());
  for (size_t c = 0; c < axes.rows(); ++c) {
    context.poll();
    const auto mean =
        static_cast<float>(sum_of(std::span(axes[c], index.size())) / static_cast<double>(index.size()));
    for (size_t at = 0; at < index.size(); ++at) places[at][c] = axes[c][index.rows[at]] - mean;
  }
  return places;
}

Model fit_umap(const Dataset& all_rows, AppliedOptions& options) {
  Context& context = all_rows.context();
  const size_t dimensions = options->n.value_or(2);
  const size_t row_bytes = Atlas::bytes_per_row(all_rows.width(), dimensions);
  const size_t affordable =
      std::min({kMostRows, kMostModelBytes / row_bytes, kMostLinks / (*options)[kNeighbors]});
  Dataset data = all_rows.head(options.use(kLandmarks, affordable));
  // A row with gaps must find its own place again.
  data.fill_as_scored();
  require_storable(static_cast<double>(data.size() * row_bytes));
  const size_t neighbors = std::min(options.use(kNeighbors), data.size() - 1);
  options.record(kNeighbors, std::max<size_t>(neighbors, 1));

  const Metric metric = data.encoding().layout().metric();
  const FuzzyGraph graph(context, nearest_rows(data, neighbors, options->seed), metric);
  Frame frame(data, Atlas::kMostDepth, options->seed);
  CellIndex index(data, frame, CellIndex::Estimate::kLikely, options->seed);
  const MatrixOf<float> axes =
      descend(context, graph, starting_positions(context, index, dimensions, options->seed),
              curve_for(options.use(kMinDist)), options->seed);
  MatrixOf<float> places = places_by_position(context, axes, index);

  Model model(data.encoding(),
              std::make_unique<Atlas>(std::move(frame), std::move(index), std::move(places), metric));
  model.facts = {{"iterations", kEpochs}, {"converged", true}, {"estimated", data.size() < all_rows.size()}};
  return model;
}

constexpr const OptionSpec* kOptions[] = {&kLandmarks, &kNeighbors, &kMinDist, &kMetricOption};

}  // namespace

constexpr Method umap_fit{.name = "umap",
                          .function = "umap_fit",
                          .n = SecondArgument::count("number of dimensions", Atlas::kMostDimensions),
                          .options = kOptions,
                          .work = fit_umap};

static_assert(Atlas::kMostDimensions <= kernels::kMostMapDimensions);

}  // namespace pgu
