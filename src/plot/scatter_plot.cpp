#include "plot/scatter_plot.h"

#include <ranges>
#include <tuple>

#include "base/error.h"
#include "base/matrix.h"
#include "plot/chart.h"

namespace pgu::plot {
namespace {

constexpr double kHeight = 400;

struct Series {
  Style style;
  std::vector<Point> points;
};

Chart chart_around(std::span<const LabelledPoint> points) {
  const auto along = [&](double LabelledPoint::* axis) {
    return std::vector(std::from_range, points | std::views::transform(axis));
  };
  return {Axis::of_numbers("x", along(&LabelledPoint::x)), Axis::of_numbers("y", along(&LabelledPoint::y)),
          kHeight};
}

// One for each named label, and a last one for all others.
std::vector<Series> split_by_label(std::span<const LabelledPoint> points,
                                   const std::vector<const LabelTally::Entry*>& named) {
  std::vector<Series> series;
  for (size_t i = 0; i < named.size(); ++i) series.push_back({Style::numbered(i), {}});
  series.push_back({Style::muted(), {}});
  for (const LabelledPoint& point : points) {
    const auto entry =
        std::ranges::find_if(named, [&](const auto* other) { return other->hash == point.label; });
    series[entry - named.begin()].points.push_back({point.x, point.y});
  }
  return series;
}

Point median(const std::vector<Point>& points) {
  return {median_of({std::from_range, points | std::views::transform(&Point::x)}),
          median_of({std::from_range, points | std::views::transform(&Point::y)})};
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

std::string ScatterPlot::caption(bool is_sample) const {
  const std::string drawn = formatted("{}{}.", is_sample ? "A sample of " : "", counted(rows_, "row"));
  return rows_skipped_ == 0
             ? drawn
             : formatted("{} Left out: {} with a missing x or y.", drawn, counted(rows_skipped_, "row"));
}

std::optional<std::string> ScatterPlot::svg() const {
  if (rows_ == 0) return std::nullopt;
  std::vector<LabelledPoint> points = sample_.points();
  const bool is_sample = points.size() > kMostPoints;
  const std::vector<const LabelTally::Entry*> named = labels_.commonest(Style::kCount);
  points.insert(points.end(), extremes_.begin(), extremes_.end());
  size_t other_rows = rows_;
  for (const LabelTally::Entry* entry : named) {
    const std::vector<LabelledPoint> own = entry->sample.points();
    points.insert(points.end(), own.begin(), own.end());
    other_rows -= entry->rows;
  }
  make_distinct(points);

  Chart chart = chart_around(extremes_);
  if (has_labels_) {
    for (size_t i = 0; i < named.size(); ++i) chart.add_to_legend(Style::numbered(i), named[i]->name);
    if (other_rows > 0) chart.add_to_legend(Style::muted(), "all others");
  }
  // Large series go first, so that they hide no small one.
  std::vector<Series> series = split_by_label(points, named);
  std::rotate(series.begin(), series.end() - 1, series.end());
  std::stable_sort(series.begin() + 1, series.end(),
                   [](const Series& a, const Series& b) { return a.points.size() > b.points.size(); });
  const double radius = std::clamp(80 / std::sqrt(static_cast<double>(points.size())), 1.6, Chart::kRadius);
  for (const Series& one : series) {
    if (!one.points.empty()) chart.add_marks(one.style, one.points, radius, 0.8);
  }
  // Colors repeat, and the shapes of small marks cannot be seen.
  if (named.size() > Style::kColorCount && radius < Chart::kRadius) {
    for (const Series& one : std::span(series).subspan(1)) chart.add_badge(one.style, median(one.points));
  }
  return document("Scatter plot", {chart.finish()}, {caption(is_sample)});
}

}  // namespace pgu::plot
