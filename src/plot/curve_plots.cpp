#include "plot/curve_plots.h"

#include "base/error.h"
#include "plot/chart.h"

namespace pgu::plot {
namespace {

using Curve = std::vector<Point>;

std::vector<double> coordinates(const Curve& curve, double Point::* coordinate) {
  std::vector<double> values;
  for (const Point& point : curve) values.push_back(require_finite(point.*coordinate));
  return values;
}

// Keeps the start, where these curves change most, the end, and about a point for each pixel between.
Curve thinned(const Curve& curve) {
  constexpr size_t kPoints = 500;
  const size_t stride = divide_up(curve.size(), kPoints);
  Curve kept;
  for (size_t i = 0; i < curve.size(); ++i) {
    if (i < kPoints || i % stride == 0 || i + 1 == curve.size()) kept.push_back(curve[i]);
  }
  return kept;
}

void add_curve(Chart& chart, Style style, std::string_view name, const Curve& curve) {
  const Curve drawn = thinned(curve);
  chart.add_line(style, drawn);
  chart.add_marks(style, drawn, drawn.size() <= 40 ? Chart::kRadius : 1.6);
  chart.add_to_legend(style, name);
}

Panel panel_by_k(const Axis& ks, const std::string& title, const Curve& curve, size_t chosen,
                 const PlotOptions& options) {
  Chart chart(ks, Axis::of_numbers(title, coordinates(curve, &Point::y)), options);
  add_curve(chart, Style::numbered(0), "tried", curve);
  const auto point =
      std::ranges::find_if(curve, [&](const Point& other) { return other.x == static_cast<double>(chosen); });
  if (point != curve.end()) {
    chart.add_marks(Style::numbered(1), {&*point, 1}, 2 * Chart::kRadius);
    chart.add_to_legend(Style::numbered(1), formatted("chosen: {}", chosen));
  }
  return std::move(chart).finish({Chart::kUsualWidth, 220}, {0, 160});
}

}  // namespace

std::string elbow_plot(const Model& model, const PlotOptions& options) {
  if (model.k_scores.empty()) throw_wrong_kind(model, "an elbow plot", "a model that has cluster_k_scores");
  Curve losses;
  Curve scores;
  for (const KScore& entry : model.k_scores) {
    losses.push_back({static_cast<double>(entry.k), entry.loss});
    if (entry.score) scores.push_back({losses.back().x, *entry.score});
  }
  const Axis ks = Axis::of_numbers("k", coordinates(losses, &Point::x), Axis::Steps::kWhole);
  std::vector<Panel> panels = {panel_by_k(ks, "loss", losses, model.body->k(), options)};
  // The user's y_label names the first panel.
  if (!scores.empty())
    panels.push_back(panel_by_k(ks, "score", scores, model.body->k(), {.x_label = options.x_label}));
  std::vector<std::string> notes;
  if (losses.size() == 1) notes.emplace_back("Only one k was tried. A fit without n tries a range.");
  return document("Elbow plot", panels, notes, options);
}

std::string scree_plot(const Model& model, const PlotOptions& options) {
  const auto* map = model.offers<Components>();
  if (map == nullptr || !map->are_principal())
    throw_wrong_kind(model, "a scree plot", "a model from pca_fit");
  Curve shares;
  Curve totals;
  double total = 0;
  for (const double variance : map->parameters().variances) {
    const double share = 100 * (variance / map->parameters().total_variance);
    shares.push_back({static_cast<double>(shares.size() + 1), share});
    totals.push_back({shares.back().x, total += share});
  }
  std::vector<double> range = coordinates(totals, &Point::y);
  range.insert(range.end(), {0, 100});
  Chart chart(Axis::of_numbers("component", coordinates(shares, &Point::x), Axis::Steps::kWhole),
              Axis::of_numbers("% of the variance", range), options);
  add_curve(chart, Style::numbered(0), "each", shares);
  add_curve(chart, Style::numbered(1), "cumulative", totals);
  std::vector<std::string> notes;
  if (shares.empty()) notes.emplace_back("The model has no components: its rows do not vary.");
  return document("Scree plot", {std::move(chart).finish({Chart::kUsualWidth, 320})}, notes, options);
}

}  // namespace pgu::plot
