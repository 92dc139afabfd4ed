#include "methods/kmeans/balance.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/random.h"
#include "methods/kmeans/borders.h"
#include "methods/kmeans/refine.h"
#include "methods/kmeans/tuning.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

// In proportion to a sample, and widened to whole rows of it, so that few rows have to be split.
SizeBounds for_sample(SizeBounds bounds, double share, double row_weight) {
  return {std::floor(bounds.least * share / row_weight) * row_weight,
          std::ceil(bounds.most * share / row_weight) * row_weight};
}

// Lloyd's steps, each with the best assignment within the bounds. Returns the prices.
Array<double> place_centers(const Dataset& data, const PointSet& sample, Matrix& centers, SizeBounds bounds) {
  const double weight = sum_of(sample.weights);
  if (!sample.complete)
    bounds = for_sample(bounds, weight / data.weight(), weight / static_cast<double>(sample.size()));
  const double steps = std::clamp(
      kBalanceWork / static_cast<double>(sample.size() * centers.rows() * (sample.width() + 4)), 3.0, 100.0);
  Array<double> prices(centers.rows());
  double last_error = HUGE_VAL;
  for (int step = 1;; ++step) {
    data.context().set_phase("balancing clusters", step / steps);
    const Transport transport(data.context(), sample, centers, prices, bounds);
    prices = transport.prices();
    const double error = transport.error();
    if (step >= steps || error >= std::exchange(last_error, error) * (1 - kBalanceTolerance)) return prices;
    Matrix means = transport.means();
    for (size_t c = 0; c < means.rows(); ++c) {
      if (data.encoding().project_center(means[c])) centers.set_row(c, means[c]);
    }
  }
}

struct Settled {
  double miss;  // the most that a cluster is under its bound, plus the most that one is over
  Array<double> prices;
};

// Carries the prices of a sample over to all rows.
Settled settle_prices(const Dataset& data, size_t sampled, const Matrix& centers, Array<double> prices,
                      SizeBounds bounds) {
  Context& context = data.context();
  size_t passes = 0;
  size_t shrinkage = 1;
  while (2 * sampled * shrinkage * kPriceGrowth < data.size()) shrinkage *= kPriceGrowth;
  for (; shrinkage > 1; shrinkage /= kPriceGrowth) {
    const size_t rows = data.size() / shrinkage;
    context.set_pass("balancing clusters", ++passes);
    const Borders borders = find_borders(data.head(rows), centers, prices);
    const double weight = sum_of(borders.loads);
    prices = Transport(context, borders.rows, centers, prices,
                       for_sample(bounds, weight / data.weight(), weight / static_cast<double>(rows)))
                 .prices();
  }
  const double even = data.weight() / static_cast<double>(centers.rows());
  SizeBounds aim = bounds;
  Array<double> expected;
  Settled best{HUGE_VAL, prices};
  Hindsight earlier;
  for (int round = 0; round <= kMostPriceRounds; ++round) {
    context.set_pass("balancing clusters", ++passes);
    const Borders borders = find_borders(data, centers, prices, earlier);
    const auto [lightest, heaviest] = std::ranges::minmax(borders.loads);
    const double under = std::max(bounds.least - lightest, 0.0);
    const double over = std::max(heaviest - bounds.most, 0.0);

    if (round > 0 && under + over < best.miss) best = {under + over, prices};
    if (best.miss <= 1e-9 * even) break;
    const auto is_close = [&](double a, double b) { return std::abs(a - b) <= 1e-9 * even; };
    if (std::ranges::equal(borders.loads, expected, is_close)) {
      // Only split rows are left to blame. Where the bounds leave room, aim further inside them.
      const SizeBounds inner{std::min(aim.least + under, std::max(aim.least, even)),
                             std::max(aim.most - over, std::min(aim.most, even))};
      if (inner.least == aim.least && inner.most == aim.most) break;
      aim = inner;
    }
    Transport::Rounded next = Transport(context, borders.rows, centers, prices, aim).rounded();
    earlier = {std::exchange(prices, std::move(next.prices)), borders.watched};
    expected = std::move(next.loads);
  }
  return best;
}

}  // namespace

std::unique_ptr<PricedCenters> bound_sizes(const Dataset& data, Matrix centers, SizeBounds bounds) {
  const size_t k = centers.rows();
  PointSet sample = draw_sample(data, std::max(std::min(std::max(kBalanceRowsPerCenter * k, kLeastSearchRows),
                                                        kSampleValues / 2 / (data.width() + 4)),
                                               8 * k));
  Array<double> prices = place_centers(data, sample, centers, bounds);
  const double radius =
      std::sqrt(Transport(data.context(), sample, centers, prices, {0, HUGE_VAL}).error() / data.weight());
  const size_t sampled = std::exchange(sample, {}).size();
  Settled best = settle_prices(data, sampled, centers, prices, bounds);
  const double even = data.weight() / static_cast<double>(k);
  const Matrix placed = centers;
  Random random(k);
  for (int shakes = 1;
       shakes <= kMostShakes && best.miss > kRoughBalance * even && data.largest_weight() < bounds.most;
       ++shakes) {
    Matrix shaken = placed;
    for (double& value : shaken)
      value +=
          shakes * kShake * radius * std::sqrt(3.0 / static_cast<double>(data.width())) * random.symmetric();
    shaken = projected_centers(data.encoding(), std::move(shaken));
    Settled found = settle_prices(data, sampled, shaken, prices, bounds);
    if (found.miss >= 0.9 * best.miss) continue;
    best = std::move(found);
    centers = std::move(shaken);
  }
  return std::make_unique<PricedCenters>(data.context(), centers, std::move(best.prices));
}

std::unique_ptr<PricedCenters> bound_sizes(const Dataset& data, const PointSet& sample, Matrix centers,
                                           SizeBounds bounds) {
  Array<double> prices = place_centers(data, sample, centers, bounds);
  return std::make_unique<PricedCenters>(data.context(), centers, std::move(prices));
}

}  // namespace pgu
