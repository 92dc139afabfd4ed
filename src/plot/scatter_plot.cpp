#include "plot/scatter_plot.h"

#include <ranges>
#include <tuple>

#include "base/error.h"
#include "base/matrix.h"
#include "plot/chart.h"

namespace pgu::plot {
namespace {

constexpr Pixel kUsualArea{Chart::kUsualWidth, 400};
// A map has too many labels for a legend, so their names stand on it. It is larger, to give them room.
constexpr double kLeastMapZoom = 1.5;
constexpr double kUsualMapSlack = 1.4;

struct Series {
  const LabelTally::Entry* label;  // null for the labels that were not kept
  std::vector<Point> points;       // by rising hash
  Style style = Style::muted();

  bool is_cluster() const { return label != nullptr && !is_noise(label->label); }
};

Chart chart_around(std::span<const LabelledPoint> points, const PlotOptions& options) {
  const auto along = [&](double LabelledPoint::* axis) {
    return std::vector(std::from_range, points | std::views::transform(axis));
  };
  return {Axis::of_numbers("x", along(&LabelledPoint::x)), Axis::of_numbers("y", along(&LabelledPoint::y)),
          options};
}

// In the labels' order, and then all others, if any of them are drawn.
std::vector<Series> split_by_label(std::span<const LabelledPoint> points,
                                   std::span<const LabelTally::Entry* const> labels) {
  std::vector<Series> series;
  std::unordered_map<uint64_t, size_t> positions;
  for (const LabelTally::Entry* label : labels) {
    positions.emplace(label->hash, series.size());
    series.push_back({label, {}});
  }
  series.push_back({nullptr, {}});
  for (const LabelledPoint& point : points) {
    const auto known = positions.find(point.label);
    series[known != positions.end() ? known->second : labels.size()].points.push_back({point.x, point.y});
  }
  if (series.back().points.empty()) series.pop_back();
  return series;
}

// The place of the point whose nearest quarter of the others is closest. A mean or a median could fall
// between the parts of a cluster.
Pixel dense_spot(const Chart& chart, std::span<const Point> points) {
  constexpr size_t kMostCompared = 200;
  std::vector<Pixel> places;
  for (const Point point : points | std::views::take(kMostCompared)) places.push_back(chart.place(point));
  std::vector<double> reaches;
  std::vector<double> distances(places.size());
  for (const Pixel place : places) {
    std::ranges::transform(places, distances.begin(), std::bind_front(squared_distance, place));
    const auto quarter = distances.begin() + (std::ssize(distances) + 2) / 4;
    std::ranges::nth_element(distances, quarter);
    reaches.push_back(*quarter);
  }
  return places[std::ranges::min_element(reaches) - reaches.begin()];
}

Point median(const std::vector<Point>& points) {
  return {median_of({std::from_range, points | std::views::transform(&Point::x)}),
          median_of({std::from_range, points | std::views::transform(&Point::y)})};
}

// Styles the series, except for the clusters of a map.
void add_legend(Chart& chart, std::vector<Series>& series, bool is_map) {
  size_t clusters = 0;
  size_t noises = 0;
  for (Series& one : series) {
    if (is_map && one.is_cluster()) continue;
    if (one.label != nullptr)
      one.style = one.is_cluster() ? Style::numbered(clusters++) : Style::noise(noises++);
    chart.add_to_legend(one.style, one.label != nullptr ? one.label->name : "all others");
  }
}

// Colors the clusters. The earlier ones have the first pick of places for their names.
std::vector<MapName> name_clusters(const Chart& chart, std::span<Series> clusters) {
  std::vector<Pixel> spots;
  for (const Series& one : clusters) spots.push_back(dense_spot(chart, one.points));
  std::vector<MapName> names;
  for (const auto [one, spot, color] : std::views::zip(clusters, spots, contrasting_colors(spots))) {
    one.style = {color};
    names.emplace_back(one.label->name, spot, color);
  }
  return names;
}

}  // namespace

void ScatterPlot::add(double x, double y, Label label) {
  if (!std::isfinite(x) || !std::isfinite(y)) {
    ++rows_skipped_;
    return;
  }
  const LabelledPoint point = LabelledPoint::of(x, y, labels_.hash_of(label));
  if (rows_++ == 0) extremes_.fill(point);
  extend_range(point);
  sample_.add(point);
  labels_.add(label, point);
  reserve_memory();
}

void ScatterPlot::extend_range(const LabelledPoint& point) {
  auto& [left, right, bottom, top] = extremes_;
  if (std::tie(point.x, point) < std::tie(left.x, left)) left = point;
  if (std::tie(point.x, point) > std::tie(right.x, right)) right = point;
  if (std::tie(point.y, point) < std::tie(bottom.y, bottom)) bottom = point;
  if (std::tie(point.y, point) > std::tie(top.y, top)) top = point;
}

void ScatterPlot::reserve_memory() {
  const size_t bytes = sample_.bytes() + labels_.bytes();
  if (bytes <= memory_.bytes()) return;
  memory_ = {};
  memory_ = context_.reserve(static_cast<double>(bytes), "the points of a plot");
}

std::string ScatterPlot::caption(std::optional<size_t> sampled) const {
  const std::string drawn =
      formatted("{}{}.", sampled ? counted(*sampled, "point") + " sampled from " : "", counted(rows_, "row"));
  return rows_skipped_ == 0
             ? drawn
             : formatted("{} Left out: {} with a missing x or y.", drawn, counted(rows_skipped_, "row"));
}

std::optional<std::string> ScatterPlot::svg(const PlotOptions& options) const {
  if (rows_ == 0) return std::nullopt;
  std::vector<LabelledPoint> points = sample_.points();
  const bool is_sample = points.size() > kMostPoints;
  const std::vector<const LabelTally::Entry*> labels = labels_.entries();
  points.append_range(extremes_);
  for (const LabelTally::Entry* label : labels) points.append_range(label->sample.points());
  make_distinct(points);

  Chart chart = chart_around(extremes_, options);
  std::vector<Series> series = split_by_label(points, labels);
  const auto cluster_count = static_cast<size_t>(std::ranges::count_if(series, &Series::is_cluster));
  const bool is_map = cluster_count > Style::kCount;
  if (labels.size() == 1 && !labels.front()->label) {
    series.front().style = Style::numbered(0);
  } else {
    add_legend(chart, series, is_map);
  }
  // Noise lies underneath, and large clusters go first, so that they hide no small one.
  std::ranges::stable_sort(series, {}, [](const Series& one) {
    return std::tuple(one.is_cluster(), one.label == nullptr, -std::ssize(one.points));
  });
  const std::span<Series> clusters = std::span(series).last(cluster_count);

  std::vector<MapName> names;
  double zoom = 1;
  Pixel least{0, 0};
  if (is_map) {
    names = name_clusters(chart, clusters);
    const double fitting = std::sqrt(area_for(names) / (kUsualArea.x * kUsualArea.y));
    zoom = std::max(kLeastMapZoom, kUsualMapSlack * fitting);
    least = {fitting * kUsualArea.x, fitting * kUsualArea.y};
    chart.hide_grid();
  }
  const double radius =
      std::clamp(80 * zoom / std::sqrt(static_cast<double>(points.size())), 1.6, Chart::kRadius);
  for (const Series& one : series) chart.add_marks(one.style, one.points, radius, is_map ? 0.65 : 0.8);
  if (is_map) chart.add_names(std::move(names), [this] { context_.poll(); });
  // Some readers cannot tell so many colors apart, and the shapes of small marks cannot be seen.
  if (!is_map && cluster_count > Style::kSafeColors && radius < Chart::kRadius) {
    for (const Series& one : clusters) chart.add_badge(one.style, median(one.points));
  }
  return document("Scatter plot",
                  {std::move(chart).finish({zoom * kUsualArea.x, zoom * kUsualArea.y}, least)},
                  {caption(is_sample ? std::optional(points.size()) : std::nullopt)}, options);
}

}  // namespace pgu::plot
