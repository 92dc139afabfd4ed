#include "methods/kmeans/balance.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

#include "kernels/distance.h"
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
    const Transport transport(data.context(), sample, centers, prices, Array<double>(centers.rows()), bounds);
    prices = transport.prices();
    const double error = transport.error();
    if (step >= steps || error >= std::exchange(last_error, error) * (1 - kBalanceTolerance)) return prices;
    Matrix means = transport.means();
    for (size_t c = 0; c < means.rows(); ++c) {
      if (data.encoding().project_center(means[c])) centers.set_row(c, means[c]);
    }
  }
}

// The rows of each cluster that are closest to choosing another.
struct Borders {
  PointSet rows;
  Array<double> loads;   // of all rows
  Array<double> others;  // of those not at a border
};

class BorderRows {
 public:
  BorderRows(size_t k, size_t width, size_t quota)
      : width_(width), quota_(quota), kept_(k), widest_(k, HUGE_VAL) {}

  bool wants(uint32_t label, double margin) const { return margin <= widest_[label]; }

  // In the order of the rows. `row` is a weight and a point.
  void add(uint32_t label, double margin, const double* row) {
    Kept& kept = kept_[label];
    kept.margins.push_back(margin);
    kept.rows.append_range(std::span(row, width_ + 1));
    if (kept.margins.size() == 2 * quota_) thin(label);
  }

  Borders finish(const Array<double>& loads) {
    Borders borders{{Matrix(0, width_)}, loads, loads};
    for (uint32_t label = 0; label < kept_.size(); ++label) {
      thin(label);
      for (const auto row : std::exchange(kept_[label].rows, {}) | std::views::chunk(width_ + 1)) {
        borders.rows.weights.push_back(row[0]);
        borders.rows.points.append(&row[1]);
        borders.others[label] -= row[0];
      }
    }
    return borders;
  }

 private:
  struct Kept {
    Array<double> margins;
    Array<double> rows;
  };

  // Ties go to the earlier row.
  void thin(uint32_t label) {
    Kept& kept = kept_[label];
    if (kept.margins.size() <= quota_) return;
    Array<double> sorted = kept.margins;
    std::ranges::nth_element(sorted, sorted.begin() + static_cast<ptrdiff_t>(quota_ - 1));
    const double widest = widest_[label] = sorted[quota_ - 1];
    auto ties = std::count(sorted.begin(), sorted.begin() + static_cast<ptrdiff_t>(quota_), widest);
    size_t count = 0;
    for (size_t i = 0; i < kept.margins.size(); ++i) {
      if (kept.margins[i] > widest || (kept.margins[i] == widest && ties-- <= 0)) continue;
      std::memmove(&kept.rows[count * (width_ + 1)], &kept.rows[i * (width_ + 1)],
                   (width_ + 1) * sizeof(double));
      kept.margins[count++] = kept.margins[i];
    }
    kept.margins.resize(count);
    kept.rows.resize(count * (width_ + 1));
  }

  size_t width_;
  size_t quota_;
  std::vector<Kept> kept_;
  Array<double> widest_;
};

Borders find_borders(const Dataset& data, const Matrix& centers, const Array<double>& prices, double roots) {
  struct Part {
    Array<double> loads;
    Array<std::pair<uint32_t, double>> found;
    Array<double> rows;
    Panels<double> points;
    Array<uint32_t> labels;
    Array<double> squared;
  };
  const size_t k = centers.rows();
  const size_t width = data.width();
  const Matrix lifted = lifted_by_price(centers, prices);
  const auto wanted =
      static_cast<size_t>(roots * std::sqrt(static_cast<double>(data.size()) / static_cast<double>(k)));
  BorderRows borders(k, width, std::max<size_t>(std::min(wanted, kSampleValues / 2 / (k * (width + 2))), 8));
  Array<double> loads(k);
  data.reduce(
      {.work_per_row = static_cast<double>(2 * lifted.size()),
       .partial_bytes_per_row = (width + 3) * sizeof(double),
       .as_scored = true},
      [&] { return Part{Array<double>(k)}; },
      [&](Part& part, const Tile& tile) {
        const size_t padded = PanelsView<double>::padded(tile.count);
        part.points.reshape(tile.count, width + 1);
        for (size_t i = 0; i < tile.count; ++i) {
          double* out = part.points.point(i);
          for (size_t j = 0; j <= width; ++j)
            out[j * Panels<double>::kWidth] = j < width ? tile.points[i * width + j] : 0;
        }
        part.labels.resize(padded);
        part.squared.resize(2 * padded);
        kernels::nearest_two(part.points.view(), nullptr, lifted.data(), k, part.labels.data(),
                             part.squared.data(), &part.squared[padded]);
        for (size_t i = 0; i < tile.count; ++i) {
          const double margin = part.squared[padded + i] - part.squared[i];
          part.loads[part.labels[i]] += tile.weights[i];
          if (!borders.wants(part.labels[i], margin)) continue;
          part.found.emplace_back(part.labels[i], margin);
          part.rows.push_back(tile.weights[i]);
          part.rows.append_range(std::span(tile.points + i * width, width));
        }
      },
      [&](Part& part) {
        for (size_t c = 0; c < k; ++c) loads[c] += std::exchange(part.loads[c], 0);
        for (const auto [i, found] : std::views::enumerate(part.found))
          borders.add(found.first, found.second, &part.rows[i * (width + 1)]);
        part.found.clear();
        part.rows.clear();
      });
  return borders.finish(loads);
}

// Carries the prices of a sample over to all rows.
Array<double> settle_prices(const Dataset& data, size_t sampled, const Matrix& centers, Array<double> prices,
                            SizeBounds bounds) {
  Context& context = data.context();
  size_t passes = 0;
  for (size_t rows = kPriceGrowth * sampled; 2 * rows < data.size(); rows *= kPriceGrowth) {
    context.set_pass("balancing clusters", ++passes);
    const Borders borders = find_borders(data.head(rows), centers, prices, kMovableRoots);
    const double weight = sum_of(borders.loads);
    prices = Transport(context, borders.rows, centers, prices, borders.others,
                       for_sample(bounds, weight / data.weight(), weight / static_cast<double>(rows)))
                 .prices();
  }
  const double even = data.weight() / static_cast<double>(centers.rows());
  SizeBounds aim = bounds;
  Array<double> expected;
  std::pair<double, Array<double>> best{HUGE_VAL, prices};
  double roots = kMovableRoots;
  for (int round = 0; round <= kMostPriceRounds; ++round) {
    context.set_pass("balancing clusters", ++passes);
    const Borders borders = find_borders(data, centers, prices, roots);
    const auto [lightest, heaviest] = std::ranges::minmax(borders.loads);
    const double under = std::max(bounds.least - lightest, 0.0);
    const double over = std::max(heaviest - bounds.most, 0.0);
    if (round > 0 && under + over < best.first) best = {under + over, prices};
    if (best.first <= 1e-9 * even) break;
    const auto is_close = [&](double a, double b) { return std::abs(a - b) <= 1e-9 * even; };
    if (std::ranges::equal(borders.loads, expected, is_close)) {
      // Only split rows are left to blame. Where the bounds leave room, aim further inside them.
      const SizeBounds inner{std::min(aim.least + under, std::max(aim.least, even)),
                             std::max(aim.most - over, std::min(aim.most, even))};
      if (inner.least == aim.least && inner.most == aim.most) break;
      aim = inner;
    } else if (round > 0) {
      roots *= 2;
    }
    auto [next, loads] = Transport(context, borders.rows, centers, prices, borders.others, aim).rounded();
    prices = std::move(next);
    expected = std::move(loads);
  }
  return std::move(best.second);
}

}  // namespace

std::unique_ptr<PricedCenters> bound_sizes(const Dataset& data, Matrix centers, SizeBounds bounds) {
  const size_t k = centers.rows();
  PointSet sample = draw_sample(data, std::max(std::min(std::max(kBalanceRowsPerCenter * k, kLeastSearchRows),
                                                        kSampleValues / 2 / (data.width() + 4)),
                                               8 * k));
  Array<double> prices = place_centers(data, sample, centers, bounds);
  prices = settle_prices(data, std::exchange(sample, {}).size(), centers, std::move(prices), bounds);
  return std::make_unique<PricedCenters>(data.context(), centers, std::move(prices));
}

std::unique_ptr<PricedCenters> bound_sizes(const Dataset& data, const PointSet& sample, Matrix centers,
                                           SizeBounds bounds) {
  Array<double> prices = place_centers(data, sample, centers, bounds);
  return std::make_unique<PricedCenters>(data.context(), centers, std::move(prices));
}

}  // namespace pgu
