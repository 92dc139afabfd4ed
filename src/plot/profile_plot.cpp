#include "plot/profile_plot.h"

#include "base/error.h"
#include "plot/chart.h"
#include "plot/feature_choice.h"

namespace pgu::plot {
namespace {

// Features by the first clusters.
Matrix z_scores(const ClusterTable& table, size_t features, const Poll& poll) {
  Matrix z(features, std::min(table.k(), Style::kCount));
  size_t seen = 0;
  table.for_each_profile_row([&](const ClusterTable::ProfileRow& row) {
    if (row.feature == 0) poll();
    const size_t cluster = seen++ / features;
    if (cluster < z.columns()) z[row.feature][cluster] = require_finite(row.z);
  });
  return z;
}

}  // namespace

std::string profile_plot(const Model& model, const PlotOptions& options, const Poll& poll) {
  require_kind<Clustering>(model, "a profile plot", "a clustering model");
  const ClusterTable& table = *model.clusters;
  const std::vector<std::string> names = model.encoding.feature_names();
  const Matrix z = z_scores(table, names.size(), poll);
  const FeatureChoice choice(model.encoding, names, z);
  const std::vector<size_t>& features = choice.features;

  std::vector<std::string> shown_names;
  std::vector<double> values = {-1, 1};
  for (const size_t f : features) {
    shown_names.push_back(names[f]);
    values.insert(values.end(), z[f], z[f] + z.columns());
  }
  const auto slots = static_cast<double>(z.columns() + 1);
  const double band_height = std::clamp(11 * slots, 28.0, 78.0);
  Chart chart(Axis::of_numbers("standard deviations from the overall mean", values),
              Axis::of_names("", shown_names, Axis::Direction::kDownward), options);

  for (size_t c = 0; c < z.columns(); ++c) {
    const Style style = Style::numbered(c);
    std::vector<Point> tips;
    for (size_t row = 0; row < features.size(); ++row) {
      const double y = static_cast<double>(row) - 0.5 + static_cast<double>(c + 1) / slots;
      tips.push_back({z[features[row]][c], y});
      chart.add_line(style, std::array{Point{0, y}, tips.back()});
    }
    chart.add_marks(style, tips);
    const uint32_t label = table.labels()[c];
    chart.add_to_legend(style,
                        formatted("cluster {} ({})", table.number(label), percentage(table.share(label))));
  }

  std::vector<std::string> notes;
  if (table.k() == 0) notes.emplace_back("The model has no clusters.");
  if (z.columns() < table.k())
    notes.push_back(formatted("The first {} of {}.", z.columns(), counted(table.k(), "cluster")));
  if (features.size() < choice.candidates)
    notes.push_back(
        formatted("The {} of {} that differ most.", features.size(), counted(choice.candidates, "feature")));
  const double height = band_height * static_cast<double>(std::max<size_t>(features.size(), 1));
  return document("Cluster profile", {std::move(chart).finish({Chart::kUsualWidth, height}, {0, height / 2})},
                  notes, options);
}

}  // namespace pgu::plot
