#include "fit/cluster_totals.h"

#include <cmath>
#include <numeric>

#include "fit/rank_scores.h"
#include "kernels/rows.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

// See kernels::add_by_label.
struct Sums {
  Array<double> sums;
  Array<double> totals;
};

struct Partial {
  Sums own;
  double tally = 0;
  Array<uint32_t> labels;
  Array<double> losses;
  Array<double> features;
  // The tiles of a task that has no sums of its own.
  std::vector<Array<double>> held;
  Array<double> weights;
  Array<double> counts;
};

// Each row's features, after its point if `lead` is the width of that.
void write_features(const Dataset& data, const Tile& tile, size_t lead, double* out) {
  const Encoding& encoding = data.encoding();
  if (lead == 0) return encoding.raw_to_features(tile.raw, tile.count, out);
  for (size_t i = 0; i < tile.count; ++i, out += encoding.features().size()) {
    out = std::copy_n(tile.points + i * lead, lead, out);
    encoding.raw_to_features(tile.raw + i * encoding.layout().slots(), 1, out);
  }
}

Matrix columns_of(const Matrix& matrix, size_t first, size_t last) {
  Matrix part(matrix.rows(), last - first);
  for (size_t i = 0; i < matrix.rows(); ++i) part.set_row(i, matrix[i] + first);
  return part;
}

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

// Leaves them empty.
void merge_sums(Sums& part, ClusterTotals& totals) {
  for (size_t label = 0; label < totals.weights.size(); ++label) {
    const double weight = std::exchange(part.totals[2 * label], 0);
    totals.counts[label] += std::exchange(part.totals[2 * label + 1], 0);
    if (weight > 0) merge_label(&part.sums[label * 3 * totals.means.columns()], weight, label, totals);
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
  const size_t lead = !measure.of_features || measure.also_of_points ? data.width() : 0;
  const size_t width = lead + (measure.of_features ? data.encoding().features().size() : 0);
  ClusterTotals totals{
      Array<double>(labels), Array<double>(labels), Matrix(labels, width), Matrix(labels, width), 0,
      measure.of_features};
  const auto empty_sums = [&] { return Sums{Array<double>(labels * 3 * width), Array<double>(labels * 2)}; };
  // Large sums cost more to merge than a task's rows do to add. Tasks then hand their rows on to one set of
  // sums.
  constexpr size_t kMostOwnValues = 1 << 17;
  const bool hands_on = labels * width > kMostOwnValues;
  Sums shared = hands_on ? empty_sums() : Sums();
  std::vector<Scratch> scratches(data.context().threads());
  data.reduce(
      {.work_per_row = measure.labels != nullptr ? 0 : clustering.work_per_row(),
       .partial_bytes = hands_on ? 0 : labels * (3 * width + 2) * sizeof(double),
       .partial_bytes_per_row = hands_on ? (width + 3) * sizeof(double) : 0,
       .as_scored = true},
      [&] { return Partial{hands_on ? Sums() : empty_sums()}; },
      [&](Partial& partial, const Tile& tile) {
        const size_t held = hands_on ? partial.labels.size() : 0;
        partial.labels.resize(held + tile.count);
        partial.losses.resize(measure.tally ? tile.count : 0);
        uint32_t* found = &partial.labels[held];
        if (measure.labels != nullptr) {
          std::copy_n(measure.labels + tile.first, tile.count, found);
        } else {
          clustering.assign(tile.points, tile.count, found, measure.tally ? partial.losses.data() : nullptr,
                            scratches[Workers::current_thread()]);
        }
        if (measure.tally) partial.tally += measure.tally(tile, partial.losses.data());
        if (measure.of_features) {
          partial.features.resize(tile.count * width);
          write_features(data, tile, lead, partial.features.data());
        }
        const double* values = measure.of_features ? partial.features.data() : tile.points;
        if (!hands_on) {
          return kernels::add_by_label(values, tile.count, width, found, tile.weights, tile.counts,
                                       partial.own.sums.data(), partial.own.totals.data());
        }
        partial.held.emplace_back(values, values + tile.count * width);
        partial.weights.append_range(std::span(tile.weights, tile.count));
        partial.counts.append_range(std::span(tile.counts, tile.count));
      },
      [&](Partial& partial) {
        totals.tally += std::exchange(partial.tally, 0);
        if (!hands_on) return merge_sums(partial.own, totals);
        size_t first = 0;
        for (const Array<double>& rows : partial.held) {
          kernels::add_by_label(rows.data(), rows.size() / width, width, &partial.labels[first],
                                &partial.weights[first], &partial.counts[first], shared.sums.data(),
                                shared.totals.data());
          first += rows.size() / width;
        }
        partial = {};
      });
  if (hands_on) merge_sums(shared, totals);
  return totals;
}

Matrix take_point_means(ClusterTotals& totals, size_t width) {
  Matrix means = columns_of(totals.means, 0, width);
  if (!totals.of_features) return means;
  totals.means = columns_of(totals.means, width, totals.means.columns());
  totals.squares = columns_of(totals.squares, width, totals.squares.columns());
  return means;
}

Model describe_clusters(const Dataset& data, std::unique_ptr<Clustering> clustering,
                        std::optional<ClusterTotals> totals, Numbering numbering) {
  const Encoding& encoding = data.encoding();
  data.context().set_phase("describing clusters");
  if (totals && (totals->of_features || encoding.is_affine())) {
    if (!totals->of_features) points_to_features(encoding, *totals);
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
    ranks = rank_scores(data, *anomalies, table.normal(), clustering->work_per_row());
  Model model(encoding, std::move(clustering));
  model.clusters = std::move(table);
  model.ranks = std::move(ranks);
  return model;
}

}  // namespace pgu
