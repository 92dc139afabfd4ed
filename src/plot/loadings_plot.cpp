#include "plot/loadings_plot.h"

#include "base/error.h"
#include "plot/chart.h"
#include "plot/feature_choice.h"

namespace pgu::plot {
namespace {

constexpr size_t kMostComponents = 12;
constexpr Pixel kUsualCell{64, 26};

// Features by the first components, as shares of each component's largest. So a weak component gets
// its features shown too.
Matrix relative_loadings(const Matrix& loadings, size_t features) {
  Matrix relative(features, std::min(loadings.rows(), kMostComponents));
  for (size_t c = 0; c < relative.columns(); ++c) {
    double largest = 0;
    for (size_t f = 0; f < features; ++f)
      largest = std::max(largest, std::abs(require_finite(loadings[c][f])));
    for (size_t f = 0; f < features; ++f) relative[f][c] = largest > 0 ? loadings[c][f] / largest : 0;
  }
  return relative;
}

size_t main_component(const Matrix& relative, size_t feature) {
  const std::span row(relative[feature], relative.columns());
  return std::ranges::max_element(row, {}, [](double share) { return std::abs(share); }) - row.begin();
}

std::string loading_text(double loading, double largest) {
  if (largest < 0.1 || largest >= 1e5) return std::format("{:.1e}", loading);
  const double factor = largest < 100 ? 100 : 1;
  // Adding 0 turns -0 into 0.
  return std::format("{:.{}f}", std::round(factor * loading) / factor + 0.0, factor > 1 ? 2 : 0);
}

// Light enough to bear dark text.
Color loading_color(double share) {
  constexpr Color kNeutral{0xf4f4f4};
  constexpr Color kPositive{0x3d9ad1};
  constexpr Color kNegative{0xeb8a3c};
  return kNeutral.toward(share < 0 ? kNegative : kPositive, std::abs(share));
}

}  // namespace

std::string loadings_plot(const Model& model, const PlotOptions& options) {
  const Matrix& loadings =
      require_kind<Components>(model, "a loadings plot", "a model from pca_fit, factor_fit or ica_fit")
          .parameters()
          .loadings;
  const std::vector<std::string> names = model.encoding.feature_names();
  require_intact(loadings.rows() == 0 || loadings.columns() == names.size(),
                 "the loadings do not match the features");
  const Matrix relative = relative_loadings(loadings, names.size());
  const size_t components = relative.columns();
  FeatureChoice choice(model.encoding, names, relative);
  std::vector<size_t>& features = choice.features;
  std::ranges::stable_sort(features, {}, [&](size_t f) { return main_component(relative, f); });

  std::vector<std::string> numbers;
  for (size_t c = 0; c < components; ++c) numbers.push_back(std::to_string(c + 1));
  std::vector<std::string> shown_names;
  double largest = 0;
  for (const size_t f : features) {
    shown_names.push_back(names[f]);
    for (size_t c = 0; c < components; ++c) largest = std::max(largest, std::abs(loadings[c][f]));
  }
  Chart chart(Axis::of_names("component", numbers, Axis::Direction::kRightward),
              Axis::of_names("", shown_names, Axis::Direction::kDownward), options);
  double widest = 0;
  for (size_t row = 0; row < features.size(); ++row) {
    for (size_t c = 0; c < components; ++c) {
      const double loading = loadings[c][features[row]];
      const Point middle{static_cast<double>(c), static_cast<double>(row)};
      const std::string text = loading_text(loading, largest);
      widest = std::max(widest, text_width(text));
      chart.add_box(loading_color(largest > 0 ? loading / largest : 0), {middle.x - 0.5, middle.y - 0.5},
                    {middle.x + 0.5, middle.y + 0.5}, {text});
    }
  }

  std::vector<std::string> notes;
  if (components == 0) notes.emplace_back("The model has no components.");
  if (components < loadings.rows())
    notes.push_back(formatted("The first {} of {}.", components, counted(loadings.rows(), "component")));
  if (features.size() < choice.candidates)
    notes.push_back(
        formatted("The {} of {} that weigh most.", features.size(), counted(choice.candidates, "feature")));
  const Pixel cells{static_cast<double>(components), static_cast<double>(features.size())};
  return document("Loadings",
                  {std::move(chart).finish(within(cells, kUsualCell), {cells.x * (widest + 6), 0})}, notes,
                  options);
}

}  // namespace pgu::plot
