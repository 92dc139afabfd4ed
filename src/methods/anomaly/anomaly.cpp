#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/random.h"
#include "fit/method.h"
#include "kernels/distance.h"
#include "methods/all.h"
#include "methods/anomaly/detector.h"
#include "methods/anomaly/tuning.h"
#include "rows/sampling.h"

namespace pgu {
namespace anomaly {
namespace {

// `count` draws by weight, at even steps through `rows`.
Array<uint32_t> evenly_drawn(const Array<uint32_t>& rows, const Array<double>& weights, size_t count) {
  const double step = sum_of(weights) / static_cast<double>(count);
  Array<uint32_t> drawn;
  double passed = 0;
  for (const uint32_t row : rows) {
    // No round share, on which rounding would decide.
    for (passed += weights[row];
         drawn.size() < count && (static_cast<double>(drawn.size()) + 0.4567) * step < passed;)
      drawn.push_back(row);
  }

  return drawn;
}

// Drawn in this order, the exemplars have their fair share of far rows.
Array<uint32_t> from_the_middle_out(const PointSet& sample) {
  const Array<double> mean = column_moments(sample).means;
  Array<double> distances(sample.size());
  for (size_t i = 0; i < sample.size(); ++i)
    distances[i] = kernels::squared_distance(sample.points[i], mean.data(), sample.width());
  Array<uint32_t> rows(sample.size());
  std::ranges::iota(rows, 0);
  std::ranges::sort(rows, {}, [&](uint32_t row) { return std::pair(distances[row], row); });
  return rows;
}

std::unique_ptr<Detector> seat_panels(Context& context, const PointSet& sample, uint64_t seed) {
  Array<uint32_t> rows = from_the_middle_out(sample);
  Array<double> weights = sample.weights;
  double outermost = kOutermostShare * sum_of(weights);
  for (const uint32_t row : std::views::reverse(rows)) {
    outermost -= weights[row];
    if (outermost < 0) break;
    weights[row] = 0;
  }
  if (rows.size() > kMostExemplars) {
    const Array<uint32_t> drawn = evenly_drawn(rows, weights, kMostExemplars);
    std::ranges::fill(weights, 0);
    for (const uint32_t row : drawn) ++weights[row];
  }
  Matrix exemplars(0, sample.width());
  MatrixOf<uint8_t> seats(kPanelRows, kPanels);
  const Array<uint32_t> seated = evenly_drawn(rows, weights, seats.size());
  Random random(seed);
  for (size_t i = 0; i < seated.size(); ++i) {
    if (i == 0 || seated[i] != seated[i - 1]) exemplars.append(sample.points[seated[i]]);
    seats.data()[i] = static_cast<uint8_t>(exemplars.rows() - 1);
    std::swap(seats.data()[i], seats.data()[random.below(i + 1)]);
  }
  return std::make_unique<Detector>(std::move(exemplars), std::move(seats), Ellipsoid(context, sample));
}

ScoreRanks rank_as_fresh(const Dataset& data, const PointSet& sample, const Detector& detector) {
  constexpr size_t kTaskRows = 64;
  const double lightest = std::ranges::min(sample.weights);
  Array<std::pair<double, double>> scores(sample.size());
  data.context().parallel_for(
      divide_up(sample.size(), kTaskRows), static_cast<double>(sample.size() * detector.exemplars().size()),
      [&](size_t task, size_t) {
        Scratch scratch;
        for (size_t i = task * kTaskRows; i < std::min((task + 1) * kTaskRows, sample.size()); ++i) {
          // A row that repeats would find its twins.
          const bool is_single = sample.weights[i] < 2 * lightest;
          scores[i] = {detector.score(sample.points[i], is_single, scratch), sample.weights[i]};
        }
      });
  return ScoreRanks(std::move(scores));
}

Model fit_anomalies(const Dataset& data, AppliedOptions& options) {
  data.context().set_phase("drawing panels");
  const PointSet sample = draw_sample(data, std::min(kSampleRows, kSampleValues / data.width()));
  std::unique_ptr<Detector> detector = seat_panels(data.context(), sample, options->seed);
  ScoreRanks ranks = rank_as_fresh(data, sample, *detector);
  Model model(data.encoding(), std::move(detector));
  model.ranks = std::move(ranks);
  model.facts = {{"iterations", 1}, {"converged", true}};
  return model;
}

constexpr const OptionSpec* kOptions[] = {&kMetricOption};

}  // namespace
}  // namespace anomaly

const Method anomaly_fit{.name = "anomaly",
                         .function = "anomaly_fit",
                         .n = SecondArgument::count("second argument"),
                         .options = anomaly::kOptions,
                         .work = anomaly::fit_anomalies};

}  // namespace pgu
