#include "methods/kmeans/borders.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

#include "kernels/distance.h"
#include "methods/kmeans/priced_centers.h"
#include "methods/kmeans/tuning.h"

namespace pgu {
namespace {

// The margin of a row that is kept wherever it lies.
constexpr double kWatched = -1;

struct Place {
  size_t row;
  uint32_t label;
  double margin;  // by which it prefers its cluster
};

class BorderRows {
 public:
  BorderRows(size_t k, size_t width, size_t quota) : width_(width), quota_(quota), clusters_(k) {}

  bool wants(const Place& place) const { return place.margin <= clusters_[place.label].widest; }

  // In the order of the rows. `values` are a weight and a point.
  void add(const Place& place, const double* values) {
    Cluster& cluster = clusters_[place.label];
    const auto add_to = [&](Rows& rows) {
      rows.places.push_back(place);
      rows.values.append_range(std::span(values, width_ + 1));
    };
    if (place.margin == kWatched && watched_ < quota_ * clusters_.size()) {
      ++watched_;
      return add_to(cluster.watched);
    }
    if (cluster.firsts.places.size() < std::min(quota_, kStandIns)) add_to(cluster.firsts);
    add_to(cluster.nearest);
    if (cluster.nearest.places.size() == 2 * quota_) thin(cluster);
  }

  Borders finish(const Array<double>& loads) {
    Borders borders{{Matrix(0, width_)}, {}, loads};
    Array<double>& weights = borders.rows.weights;
    const auto keep = [&](const Rows& rows, double least_margin) {
      for (size_t i = 0; i < rows.places.size(); ++i) {
        if (!(rows.places[i].margin > least_margin)) continue;
        if (rows.places[i].margin == kWatched) borders.watched.push_back(rows.places[i].row);
        weights.push_back(rows.values[i * (width_ + 1)]);
        borders.rows.points.append(&rows.values[i * (width_ + 1) + 1]);
      }
    };
    for (auto [cluster, load] : std::views::zip(clusters_, loads)) {
      thin(cluster);
      const size_t start = weights.size();
      keep(cluster.watched, -HUGE_VAL);
      keep(cluster.nearest, -HUGE_VAL);
      const size_t inner = weights.size();
      keep(cluster.firsts, cluster.widest);
      const std::span all = std::span(weights).subspan(start);
      if (cluster.widest < HUGE_VAL)
        spread(std::max(load - sum_of(all), 0.0), all.last(std::max<size_t>(weights.size() - inner, 1)));
      cluster = {};
    }
    std::ranges::sort(borders.watched);
    return borders;
  }

 private:
  struct Rows {
    Array<Place> places;
    Array<double> values;
  };
  struct Cluster {
    Rows nearest;
    Rows watched;
    Rows firsts;  // a random sample, since the order of the rows is random
    double widest = HUGE_VAL;
  };

  // Whole weights stay whole, or the flow would split many rows.
  static void spread(double extra, std::span<double> weights) {
    const double total = sum_of(weights);
    double passed = 0;
    double given = 0;
    for (double& weight : weights) {
      double due = (passed += weight) / total * extra;
      if (extra == std::round(extra)) due = std::round(due);
      weight += due - std::exchange(given, due);
    }
  }

  // Ties go to the earlier row.
  void thin(Cluster& cluster) const {
    auto& [places, values] = cluster.nearest;
    if (places.size() <= quota_) return;
    const auto rank = [](const Place& place) { return std::pair(place.margin, place.row); };
    Array<Place> sorted = places;
    std::ranges::nth_element(sorted, sorted.begin() + static_cast<ptrdiff_t>(quota_ - 1), {}, rank);
    const Place last = sorted[quota_ - 1];
    cluster.widest = last.margin;
    size_t count = 0;
    for (size_t i = 0; i < places.size(); ++i) {
      if (rank(places[i]) > rank(last)) continue;
      std::memmove(&values[count * (width_ + 1)], &values[i * (width_ + 1)], (width_ + 1) * sizeof(double));
      places[count++] = places[i];
    }
    places.resize(count);
    values.resize(count * (width_ + 1));
  }

  size_t width_;
  size_t quota_;
  size_t watched_ = 0;
  std::vector<Cluster> clusters_;
};

}  // namespace

Borders find_borders(const Dataset& data, const Matrix& centers, const Array<double>& prices,
                     const Hindsight& earlier) {
  struct Part {
    Array<double> loads;
    Array<Place> found;
    Array<double> rows;
    Panels<double> points;
    Array<uint32_t> labels;
    Array<uint32_t> earlier_labels;
    Array<double> squared;
  };
  const size_t k = centers.rows();
  const size_t width = data.width();
  const Matrix lifted = lifted_by_price(centers, prices);
  const Matrix lifted_earlier = earlier.prices.empty() ? Matrix() : lifted_by_price(centers, earlier.prices);
  const Array<size_t>& watched = earlier.watched;
  const auto wanted = static_cast<size_t>(
      kMovableRoots * std::sqrt(static_cast<double>(data.size()) / static_cast<double>(k)));
  BorderRows borders(k, width, std::max<size_t>(std::min(wanted, kBorderValues / (k * (width + 4))), 8));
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
        part.squared.resize(2 * padded);
        const auto assign = [&](const Matrix& priced, Array<uint32_t>& labels) {
          labels.resize(padded);
          kernels::nearest_two(part.points.view(), nullptr, priced.data(), k, labels.data(),
                               part.squared.data(), &part.squared[padded]);
        };
        if (lifted_earlier.rows() > 0) assign(lifted_earlier, part.earlier_labels);
        assign(lifted, part.labels);
        auto next_watched = std::ranges::lower_bound(watched, tile.first);
        for (size_t i = 0; i < tile.count; ++i) {
          const bool was_watched = next_watched != watched.end() && *next_watched == tile.first + i;
          next_watched += was_watched ? 1 : 0;
          const bool is_watched =
              was_watched || (lifted_earlier.rows() > 0 && part.earlier_labels[i] != part.labels[i]);
          const Place place{tile.first + i, part.labels[i],
                            is_watched ? kWatched : part.squared[padded + i] - part.squared[i]};
          part.loads[place.label] += tile.weights[i];
          if (!borders.wants(place)) continue;
          part.found.push_back(place);
          part.rows.push_back(tile.weights[i]);
          part.rows.append_range(std::span(tile.points + i * width, width));
        }
      },
      [&](Part& part) {
        for (size_t c = 0; c < k; ++c) loads[c] += std::exchange(part.loads[c], 0);
        for (const auto [i, found] : std::views::enumerate(part.found))
          borders.add(found, &part.rows[i * (width + 1)]);
        part.found.clear();
        part.rows.clear();
      });
  return borders.finish(loads);
}

}  // namespace pgu
