#include "labels/silhouette.h"

#include <numeric>

#include "base/error.h"
#include "kernels/distance.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

constexpr size_t kSampleValues = 4000000;
constexpr size_t kTaskRows = 16;

// A sample ordered by label.
struct Labelled {
  Panels<double> points;
  Array<size_t> rows;  // of the sample
  Array<double> weights;
  Array<size_t> starts;  // of each label, and the end
  Array<double> label_weights;
};

Labelled order_by_label(const PointSet& sample) {
  const size_t width = sample.width() - 1;
  Labelled labelled{Panels<double>(sample.size(), width), Array<size_t>(sample.size()),
                    Array<double>(PanelsView<double>::padded(sample.size()))};
  const auto label = [&](size_t row) { return sample.points[row][width]; };
  std::ranges::iota(labelled.rows, 0);
  std::ranges::stable_sort(labelled.rows, [&](size_t a, size_t b) { return label(a) < label(b); });
  for (size_t i = 0; i < sample.size(); ++i) {
    const size_t row = labelled.rows[i];
    if (i == 0 || label(row) != label(labelled.rows[i - 1])) {
      labelled.starts.push_back(i);
      labelled.label_weights.push_back(0);
    }
    labelled.points.set_point(i, sample.points[row]);
    labelled.weights[i] = sample.weights[row];
    labelled.label_weights.back() += sample.weights[row];
  }
  labelled.starts.push_back(sample.size());
  return labelled;
}

// `own_weight` is the part of the row's weight that is the row itself.
double silhouette_of(const Labelled& labelled, size_t row, double own_weight, const double* distances) {
  double within = 0;
  double nearest_other = std::numeric_limits<double>::infinity();
  for (size_t label = 0; label < labelled.label_weights.size(); ++label) {
    const size_t first = labelled.starts[label];
    const size_t last = labelled.starts[label + 1];
    const double sum =
        std::transform_reduce(distances + first, distances + last, &labelled.weights[first], 0.0);
    if (row < first || row >= last) {
      nearest_other = std::min(nearest_other, sum / labelled.label_weights[label]);
    } else if (labelled.label_weights[label] > own_weight) {
      within = sum / (labelled.label_weights[label] - own_weight);
    } else {
      return 0;
    }
  }
  const double larger = std::max(within, nearest_other);
  return larger > 0 ? (nearest_other - within) / larger : 0;
}

}  // namespace

void Silhouette::keep(const double* raw, double weight) {
  Array<double> row(raw, raw + layout().slots());
  row.push_back(label_);
  store_.add(row.data(), {weight, 1});
}

std::optional<double> Silhouette::result(const std::function<double(double)>& recode) {
  require_usable_columns();
  if (input_.rows == 0) return std::nullopt;
  const Charging charging(&context().pool());
  store_.sort();
  RowStore recoded(context(), labelled_format());
  if (recode) {
    Array<double> row;
    store_.for_each_row([&](const double* values, double weight) {
      row.assign(values, values + labelled_format().width);
      row.back() = recode(row.back());
      recoded.add(row.data(), {weight, weight});
    });
    recoded.sort();
  }
  Dataset data(context(), input_, recode ? recoded : store_);
  data.fill_as_scored();
  const PointSet sample =
      draw_sample(data, std::min(kExactRows, std::max<size_t>(kSampleValues / data.width(), 1000)));
  const size_t padded = PanelsView<double>::padded(sample.size());
  const Labelled labelled = order_by_label(sample);
  if (labelled.label_weights.size() < 2) return std::nullopt;

  const size_t width = sample.width() - 1;
  const double own_weight = sample.complete ? 1 : data.weight() / static_cast<double>(sample.size());
  const Array<double> no_ceiling(padded, std::numeric_limits<double>::max());
  Array<double> scores(sample.size());
  std::vector<Matrix> distances(context().threads());
  context().set_phase("measuring distances");
  const double work = static_cast<double>(sample.size()) * static_cast<double>(sample.points.size());
  context().parallel_for(divide_up(sample.size(), kTaskRows), work, [&](size_t task, size_t thread) {
    const size_t first = task * kTaskRows;
    Matrix queries(0, width);
    for (size_t i = first; i < std::min(first + kTaskRows, sample.size()); ++i)
      queries.append(sample.points[labelled.rows[i]]);
    Matrix& out = distances[thread];
    if (out.rows() == 0) out = Matrix(kTaskRows, padded);
    std::array<double, kTaskRows> unused{};
    kernels::capped_distances(labelled.points.view(), queries.data(), queries.rows(), no_ceiling.data(),
                              labelled.weights.data(), out.data(), padded, unused.data());
    for (size_t i = 0; i < queries.rows(); ++i) {
      data.encoding().to_distances(out[i], sample.size());
      scores[first + i] =
          silhouette_of(labelled, first + i, std::min(own_weight, labelled.weights[first + i]), out[i]);
    }
  });
  return require_finite(std::inner_product(scores.begin(), scores.end(), labelled.weights.begin(), 0.0) /
                        sum_of(labelled.weights));
}

}  // namespace pgu
