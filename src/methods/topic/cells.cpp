#include "methods/topic/cells.h"

#include <ranges>

#include "kernels/distance.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "methods/topic/tuning.h"

namespace pgu::topic {
namespace {

size_t most_prototypes(const Dataset& rows) {
  return std::min(kMostPrototypes, kMostPrototypeValues / std::max<size_t>(rows.width(), 1));
}

// The groups are renumbered from the one with the most rows.
Array<uint32_t> labels_by_size(const Grouping& groups) {
  const Array<double> sizes = groups.sums(Array<double>(groups.labels.size(), 1));
  Array<uint32_t> order = Grouping::of_singles(groups.count).labels;
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t label) { return sizes[label]; });
  Grouping ranks = Grouping::of_singles(groups.count);
  for (uint32_t rank = 0; rank < order.size(); ++rank) ranks.labels[order[rank]] = rank;
  return groups.within(ranks).labels;
}

}  // namespace

MatrixOf<float> weighted_means(const MatrixOf<float>& positions, const Array<double>& weights,
                               const Grouping& groups) {
  const Array<double> totals = groups.sums(weights);
  MatrixOf<float> means(groups.count, positions.columns());
  for (size_t node = 0; node < weights.size(); ++node) {
    const auto share = static_cast<float>(weights[node] / totals[groups.labels[node]]);
    float* mean = means[groups.labels[node]];
    for (size_t j = 0; j < positions.columns(); ++j) mean[j] += share * positions[node][j];
  }
  return means;
}

Cells Cells::grouped(Context& context, const Grouping& groups) const {
  return {contract(context, network, groups), weighted_means(positions, weights, groups),
          groups.sums(weights)};
}

Ruler::Ruler(const MatrixOf<float>& positions)
    : panels_(Panels<float>::of_rows(positions.data(), positions.rows(), positions.columns())),
      ceilings_(PanelsView<float>::padded(positions.rows()), std::numeric_limits<float>::max()),
      zeros_(ceilings_.size()),
      squared_(ceilings_.size()) {}

const Array<float>& Ruler::from(const float* position) {
  double total = 0;
  kernels::capped_distances(panels_.view(), position, 1, ceilings_.data(), zeros_.data(), squared_.data(),
                            squared_.size(), &total);
  return squared_;
}

Nearest nearest_prototypes(const Dataset& data, const Prototypes& prototypes) {
  Nearest nearest{Array<uint32_t>(data.size()), Array<double>(data.size()), Array<double>(prototypes.size()),
                  Array<double>(prototypes.size())};
  struct Row {
    uint32_t prototype;
    double weight;
    double count;
  };
  std::vector<Scratch> scratches(data.context().threads());
  const size_t batch = std::clamp<size_t>(std::bit_floor(kBatchValues / (data.width() + 1)), 16, 256);
  data.reduce(
      {.work_per_row = prototypes.work_per_row(), .partial_bytes_per_row = sizeof(Row), .tile_rows = batch},
      [] { return Array<Row>(); },
      [&](Array<Row>& rows, const Tile& tile) {
        uint32_t* found = &nearest.prototypes[tile.first];
        prototypes.find(tile.points, tile.count, found, &nearest.squared[tile.first],
                        scratches[Workers::current_thread()]);
        for (size_t i = 0; i < tile.count; ++i) rows.push_back({found[i], tile.weights[i], tile.counts[i]});
      },
      [&](Array<Row>& rows) {
        for (const Row& row : rows) {
          nearest.weights[row.prototype] += row.weight;
          nearest.counts[row.prototype] += row.count;
        }
        rows.clear();
      });
  return nearest;
}

Matrix centers_of(const Dataset& data, const Array<uint32_t>& labels, size_t count) {
  const size_t width = data.width();
  // The last column holds the weight.
  Matrix totals(count, width + 1);
  data.reduce(
      {.work_per_row = static_cast<double>(width), .partial_bytes = totals.bytes()},
      [&] { return Matrix(count, width + 1); },
      [&](Matrix& sums, const Tile& tile) {
        for (size_t i = 0; i < tile.count; ++i) {
          const uint32_t label = labels[tile.first + i];
          if (label >= count) continue;
          kernels::add_scaled(sums[label], tile.points + i * width, tile.weights[i], width);
          sums[label][width] += tile.weights[i];
        }
      },
      [&](Matrix& sums) {
        kernels::add_scaled(totals.data(), sums.data(), 1, sums.size());
        sums.fill(0);
      });
  Matrix centers(count, width);
  for (size_t label = 0; label < count; ++label) {
    centers.set_row(label, totals[label]);
    kernels::divide(centers[label], width, totals[label][width]);
    data.encoding().project_center(centers[label]);
  }
  return centers;
}

Grouping small_communities(const Dataset& rows, const FuzzyGraph& graph, size_t topics, uint64_t seed) {
  Context& context = rows.context();
  context.set_phase("gathering rows");
  Random random(seed);
  const auto size = static_cast<double>(rows.size());
  double resolution = std::min(std::max(std::sqrt(size), kLeastCellResolution),
                               static_cast<double>(most_prototypes(rows)) / kCellsPerResolution);
  Grouping cells = find_communities(context, graph, resolution, random);
  // Some cells may lose all of their rows to others.
  while (cells.count < std::min(2 * topics, rows.size())) {
    resolution *= 4;
    cells = resolution < size ? find_communities(context, graph, resolution, random)
                              : Grouping::of_singles(rows.size());
  }
  return cells;
}

Prototypes place_prototypes(const Dataset& rows, const Grouping& cells) {
  const size_t count = std::min(cells.count, most_prototypes(rows));
  return Prototypes::of_points(rows.context(), centers_of(rows, labels_by_size(cells), count));
}

Grouping form_cells(Context& context, const Prototypes& prototypes, const Array<double>& weights) {
  Array<uint32_t> owners = Grouping::of_singles(prototypes.size()).labels;
  Ruler ruler(prototypes.offsets());
  for (size_t index = 0; index < prototypes.size(); ++index) {
    if (weights[index] > 0) continue;
    context.poll();
    const Array<float>& squared = ruler.from(prototypes.offsets()[index]);
    owners[index] =
        std::ranges::min(std::views::iota(uint32_t{0}, static_cast<uint32_t>(prototypes.size())), {},
                         [&](uint32_t other) { return std::pair(weights[other] == 0, squared[other]); });
  }
  return Grouping::of_labels(std::move(owners));
}

}  // namespace pgu::topic
