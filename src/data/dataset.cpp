#include "data/dataset.h"

#include <cmath>

#include "base/error.h"

namespace pgu {
namespace {

SlotStats measure(Context& context, const Layout& layout, const RowStore& store) {
  if (!Encoding::needs_stats(layout)) return SlotStats();
  context.set_phase("measuring columns");
  const size_t width = store.format().width;
  SlotStats total(width);
  std::vector<SlotStats> partials;
  store.scan({.partial_bytes = width * sizeof(SlotStats::Slot)},
             {[&](size_t slots) { partials.assign(slots, total); },
              [&](size_t slot, size_t, RowBatch& tile) {
                layout.apply_log(tile.values);
                partials[slot].add(tile.values.data(), tile.size(), tile.weights.data());
              },
              [&](size_t slot) { total.merge(std::exchange(partials[slot], SlotStats(width))); }});
  return total;
}

void point_out_skew(Context& context, const Census& census, const SlotStats& stats) {
  constexpr double kHeavySkew = 3;
  const Layout& layout = *census.layout;
  if (layout.shape() == Shape::kPoint || stats.size() == 0) return;
  for (size_t c = 0; c < layout.columns().size(); ++c) {
    const Column& column = layout.columns()[c];
    const size_t slot = layout.start(c);
    if (column.kind != ColumnKind::kNumber || column.unit == Unit::kInstant || layout.is_logged(slot))
      continue;
    // asinh is nearly straight up to 1, and it only shortens a tail that points away from zero.
    const double skewness = stats[slot].skewness();
    if (std::abs(skewness) < kHeavySkew || skewness * stats[slot].mean < 0 || stats[slot].magnitude <= 1)
      continue;
    context.notice(
        "skew " + column.name,
        concat("column ", in_quotes(column.name), " is heavily skewed, so a few rows may dominate the fit"),
        concat("Consider the option {\"log\": [", in_quotes(column.name), "]}."));
  }
}

}  // namespace

Encoding make_encoding(Context& context, const Census& census, const SlotStats& stats, double weight) {
  point_out_skew(context, census, stats);
  return {census, stats, weight};
}

Dataset::Dataset(Context& context, const Census& census, const RowStore& store)
    : context_(context),
      census_(census),
      store_(store),
      encoding_(make_encoding(context, census, measure(context, *census.layout, store), store.weight())) {}

void Dataset::encode(const Matrix& raw, double* points) const {
  if (extra_slots() == 0) {
    encoding_.raw_to_points(raw.data(), raw.rows(), points);
    return;
  }
  for (size_t i = 0; i < raw.rows(); ++i, points += width()) {
    encoding_.raw_to_points(raw[i], 1, points);
    std::copy_n(raw[i] + encoding_.layout().slots(), extra_slots(), points + encoding_.width());
  }
}

void Dataset::scan(Pass pass, const std::function<void(size_t)>& prepare,
                   const std::function<void(size_t, const Tile&)>& visit,
                   const std::function<void(size_t)>& finish) const {
  std::vector<std::vector<double>> points(encoding_.is_identity() ? 0 : context_.threads());
  // Categories can make a point far wider than its raw row.
  if (pass.tile_rows == 0 && width() > 8 * store_.format().width) pass.tile_rows = 32;
  if (!points.empty())
    pass.partial_bytes += std::min(size(), std::max<size_t>(pass.tile_rows, 32)) * width() * sizeof(double);
  store_.scan(pass, {prepare,
                     [&](size_t slot, size_t first, RowBatch& rows) {
                       Tile tile{first,
                                 rows.size(),
                                 rows.values.data(),
                                 rows.values.data(),
                                 rows.weights.data(),
                                 rows.counts.data()};
                       if (!points.empty()) {
                         std::vector<double>& buffer = points[Workers::current_thread()];
                         buffer.resize(tile.count * width());
                         encode(rows.values, buffer.data());
                         tile.points = buffer.data();
                       }
                       visit(slot, tile);
                     },
                     finish});
}

}  // namespace pgu
