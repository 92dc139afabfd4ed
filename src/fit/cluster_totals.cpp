#include "fit/cluster_totals.h"

#include <cmath>
#include <numeric>

#include "kernels/rows.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

struct Partial {
  Array<double> sums;  // see kernels::add_by_label
  Array<double> totals;
  double tally = 0;
  Array<uint32_t> labels;
  Array<double> losses;
  Array<double> features;
};

void merge_label(const double* sums, double weight, size_t label, ClusterTotals& totals) {
  const size_t width = totals.means.columns();
  const double* reference = sums;
  const double* offsets = sums + width;
  const double* squares = sums + 2 * width;
  const double before = std::exchange(totals.weights[label], totals.weights[label] + weight);
  const double share = weight / totals.weights[label];
  const double inverse = 1 / weight;
  double* means = totals.means[label];
  double* total_squares = totals.squares[label];
  if (before == 0) std::copy_n(reference, width, means);
  for (size_t j = 0; j < width; ++j) {
    const double shift = offsets[j] * inverse;
    const double gap = reference[j] - means[j] + shift;
    total_squares[j] += std::max(squares[j] - offsets[j] * shift, 0.0) + gap * gap * before * share;
    means[j] += gap * share;
  }
}

void points_to_features(const Encoding& encoding, ClusterTotals& totals) {
  for (size_t label = 0; label < totals.weights.size(); ++label) {
    encoding.point_to_features(totals.means[label], totals.means[label]);
    for (size_t f = 0; f < encoding.width(); ++f) {
      const double factor = encoding.features()[f].factor;
      totals.squares[label][f] = factor > 0 ? totals.squares[label][f] / factor / factor : 0;
    }
  }
}

Array<uint32_t> number_clusters(const Matrix& centers, const Array<double>& weights, Numbering numbering) {
  const size_t k = centers.rows();
  const size_t width = centers.columns();
  Array<uint32_t> order(k);
  std::ranges::iota(order, 0);
  if (numbering == Numbering::kByShare) {
    std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
      if (weights[a] != weights[b]) return weights[a] > weights[b];
      const auto [left, right] = std::mismatch(centers[a], centers[a] + width, centers[b]);
      return left == centers[a] + width ? a < b : *left < *right;
    });
  }
  Array<uint32_t> numbers(k);
  for (uint32_t i = 0; i < k; ++i) numbers[order[i]] = i + 1;
  return numbers;
}

ScoreRanks rank_scores(const Dataset& data, const Clustering& clustering, const Anomalies& anomalies,
                       const ClusterTable& table) {
  const size_t rows = clustering.work_per_row() > 4096 ? 8192 : 16384;
  std::vector<Scratch> scratches(data.context().threads());
  const PointSet scores = draw_sample(
      data, rows, {1, clustering.work_per_row(), [&](const double* points, size_t count, double* out) {
                     anomalies.anomaly_scores(data.encoding(), points, count, table.normal(), out,
                                              scratches[Workers::current_thread()]);
                   }});
  Array<std::pair<double, double>> pairs(scores.size());
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {scores.points[i][0], scores.weights[i]};
  return ScoreRanks(std::move(pairs));
}

}  // namespace

Array<double> whole_sizes(const Array<double>& counts, double rows) {
  const double scale = rows / sum_of(counts);
  Array<double> sizes;
  double running = 0;
  for (const double count : counts) {
    const double before = std::exchange(running, running + count * scale);
    sizes.push_back(std::round(running) - std::round(before));
  }
  return sizes;
}

void require_storable_clusters(const Dataset& data, size_t k) {
  // The centers, and the means and variances of the profile.
  require_storable(3 * static_cast<double>(k * data.width() * sizeof(double)));
}

ClusterTotals measure_clusters(const Dataset& data, const Clustering& clustering, const Measure& measure) {
  const size_t labels = clustering.k() + 1;
  const size_t width = measure.of_features ? data.encoding().features().size() : data.width();
  ClusterTotals totals{Array<double>(labels), Array<double>(labels), Matrix(labels, width),
                       Matrix(labels, width)};
  std::vector<Scratch> scratches(data.context().threads());
  data.reduce(
      {.work_per_row = measure.labels != nullptr ? 0 : clustering.work_per_row(),
       .partial_bytes = labels * (3 * width + 2) * sizeof(double),
       .as_scored = true},
      [&] { return Partial{Array<double>(labels * 3 * width), Array<double>(labels * 2)}; },
      [&](Partial& partial, const Tile& tile) {
        partial.labels.resize(tile.count);
        partial.losses.resize(measure.tally ? tile.count : 0);
        if (measure.labels != nullptr) {
          std::copy_n(measure.labels + tile.first, tile.count, partial.labels.data());
        } else {
          clustering.assign(tile.points, tile.count, partial.labels.data(),
                            measure.tally ? partial.losses.data() : nullptr,
                            scratches[Workers::current_thread()]);
        }
        if (measure.tally) partial.tally += measure.tally(tile, partial.losses.data());
        if (measure.of_features) {
          partial.features.resize(tile.count * width);
          data.encoding().raw_to_features(tile.raw, tile.count, partial.features.data());
        }
        kernels::add_by_label(measure.of_features ? partial.features.data() : tile.points, tile.count, width,
                              partial.labels.data(), tile.weights, tile.counts, partial.sums.data(),
                              partial.totals.data());
      },
      [&](Partial& partial) {
        totals.tally += std::exchange(partial.tally, 0);
        for (size_t label = 0; label < labels; ++label) {
          const double weight = std::exchange(partial.totals[2 * label], 0);
          totals.counts[label] += std::exchange(partial.totals[2 * label + 1], 0);
          if (weight > 0) merge_label(&partial.sums[label * 3 * width], weight, label, totals);
        }
      });
  return totals;
}

Model describe_clusters(const Dataset& data, std::unique_ptr<Clustering> clustering,
                        std::optional<ClusterTotals> totals, Numbering numbering) {
  const Encoding& encoding = data.encoding();
  data.context().set_phase("describing clusters");
  if (totals && encoding.is_affine()) {
    points_to_features(encoding, *totals);
  } else {
    totals.reset();
    totals = measure_clusters(data, *clustering, {.of_features = true});
  }
  const size_t k = clustering->k();
  Matrix centers(k, encoding.features().size());
  for (size_t label = 0; label < k; ++label)
    encoding.point_to_features(clustering->centers()[label], centers[label]);
  Array<uint32_t> numbers = number_clusters(centers, totals->weights, numbering);
  return describe_numbered_clusters(data, std::move(clustering), std::move(*totals), std::move(numbers));
}

Model describe_numbered_clusters(const Dataset& data, std::unique_ptr<Clustering> clustering,
                                 ClusterTotals totals, Array<uint32_t> numbers) {
  const Encoding& encoding = data.encoding();
  const size_t k = clustering->k();
  for (size_t label = 0; label <= k; ++label) {
    const double weight = totals.weights[label];
    for (size_t f = 0; f < totals.squares.columns() && weight > 0; ++f) totals.squares[label][f] /= weight;
    if (weight == 0 && label < k)
      encoding.point_to_features(clustering->centers()[label], totals.means[label]);
  }
  numbers.push_back(0);
  ClusterTable table({std::move(numbers), whole_sizes(totals.counts, data.input().rows),
                      std::move(totals.weights), std::move(totals.means), std::move(totals.squares)});
  std::optional<ScoreRanks> ranks;
  if (const auto* anomalies = dynamic_cast<const Anomalies*>(clustering.get()))
    ranks = rank_scores(data, *clustering, *anomalies, table);
  Model model(encoding, std::move(clustering));
  model.clusters = std::move(table);
  model.ranks = std::move(ranks);
  return model;
}

}  // namespace pgu
