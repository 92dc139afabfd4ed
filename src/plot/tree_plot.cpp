#include "plot/tree_plot.h"

#include <numeric>

#include "base/error.h"
#include "model/cluster_tree.h"
#include "plot/chart.h"

namespace pgu::plot {
namespace {

constexpr Pixel kUsualBand{900, 64};
// These bound the bytes of a plot, and keep each box wide enough to see.
constexpr double kMostBoxes = 2000;
constexpr double kMostBoxesInBand = 900;

// A level as it is drawn.
struct Band {
  std::vector<uint32_t> order;  // the labels, from the left
  std::vector<size_t> ranks;    // by label, the position in that order
  std::vector<Color> colors;    // by label
};

// The children of a cluster lie together, the largest first. That one has its color, and so have the others
// once there are too few colors for all.
Band band_under(const Band* above, const ClusterTree::Level& level) {
  Band band{std::vector<uint32_t>(level.k()), std::vector<size_t>(level.k()), std::vector<Color>(level.k())};
  std::ranges::iota(band.order, 0);
  std::ranges::sort(band.order, {}, [&](uint32_t label) {
    return std::tuple(above != nullptr ? above->ranks[level.parents[label]] : 0, -level.sizes[label],
                      level.numbers[label]);
  });
  size_t next_color = above != nullptr ? above->order.size() : 0;
  for (size_t rank = 0; rank < level.k(); ++rank) {
    const uint32_t label = band.order[rank];
    const uint32_t parent = level.parents[label];
    const bool is_largest = rank == 0 || level.parents[band.order[rank - 1]] != parent;
    band.ranks[label] = rank;
    band.colors[label] = above != nullptr && (is_largest || level.k() > Style::kCount)
                             ? above->colors[parent]
                             : Style::numbered(next_color++ % Style::kCount).color.toward(kWhite, 0.45);
  }
  return band;
}

// Each run of clusters under `least_size` becomes one grey box. True if there is one.
bool add_band(Chart& chart, const Band& band, const ClusterTree::Level& level, double y, double least_size) {
  const double total = sum_of(level.sizes);
  const auto add_box = [&](Color color, double from, double to, std::vector<std::string> lines) {
    chart.add_box(color, {from, y - 0.47}, {to, y + 0.47}, std::move(lines));
  };
  bool has_grey = false;
  double drawn = 0;
  double reached = 0;
  const auto end_run = [&] {
    if (reached == drawn) return;
    add_box(Style::noise(0).color, drawn, reached, {});
    has_grey = true;
  };
  for (const uint32_t label : band.order) {
    const double size = level.sizes[label];
    if (size > least_size) {
      end_run();
      drawn = reached + size;
      add_box(band.colors[label], reached, drawn,
              {std::to_string(level.numbers[label]), percentage(size / total)});
    }
    reached += size;
  }
  end_run();
  return has_grey;
}

}  // namespace

std::string tree_plot(const Model& model, const PlotOptions& options, const Poll& poll) {
  require_kind<Clustering>(model, "a tree plot", "a clustering model");
  const auto* nested = model.offers<Levels>();
  const ClusterTree tree = nested != nullptr ? nested->tree() : ClusterTree(*model.clusters);
  const std::vector<ClusterTree::Level>& levels = tree.levels();
  const auto depth = static_cast<double>(levels.size());

  std::vector<std::string> names;
  double rows = 0;
  double clusters = 0;
  for (const ClusterTree::Level& level : levels) {
    names.push_back(formatted("level {}: {}", names.size() + 1, counted(level.k(), "cluster")));
    clusters += static_cast<double>(level.k());
    rows = std::max(rows, require_finite(sum_of(level.sizes)));
  }
  Chart chart(Axis::of_numbers("rows", std::array{0.0, rows}, Axis::Steps::kWhole),
              Axis::of_names("", names, Axis::Direction::kDownward), options);
  chart.hide_grid();
  const double least_size =
      rows / std::min(kMostBoxesInBand, clusters > kMostBoxes ? kMostBoxes / depth : kMostBoxes);
  bool has_grey = false;
  Band band;
  for (size_t at = 0; at < levels.size(); ++at) {
    poll();
    band = band_under(at > 0 ? &band : nullptr, levels[at]);
    has_grey |= add_band(chart, band, levels[at], static_cast<double>(at), least_size);
  }

  std::vector<std::string> notes;
  if (levels.front().k() == 0) notes.emplace_back("The model has no clusters.");
  if (levels.size() > 1) notes.push_back(formatted("Level {} is the default.", tree.default_level() + 1));
  if (has_grey) notes.emplace_back("Grey stands for clusters too small to draw.");
  const double height = depth * kUsualBand.y;
  return document("Cluster tree", {std::move(chart).finish({kUsualBand.x, height}, {0, height / 3})}, notes,
                  options);
}

}  // namespace pgu::plot
