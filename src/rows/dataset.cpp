#include "rows/dataset.h"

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
              [&](size_t slot, RowStore::StoredTile stored) {
                RowBatch& tile = stored.rows;
                layout.apply_log(tile.values);
                partials[slot].add(tile.values.data(), tile.size(), tile.weights.data());
              },
              [&](size_t slot) { total.merge(std::exchange(partials[slot], SlotStats(width))); }});
  return total;
}

void point_out_skew(Context& context, const InputSummary& input, const SlotStats& stats) {
  constexpr double kHeavySkew = 3;
  const Layout& layout = *input.layout;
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
        formatted("column \"{}\" is heavily skewed, so a few rows may dominate the fit", column.name),
        formatted("Consider the option {{\"log\": [\"{}\"]}}.", column.name));
  }
}

}  // namespace

Encoding make_encoding(Context& context, const InputSummary& input, const SlotStats& stats, double weight) {
  point_out_skew(context, input, stats);
  return {input, stats, weight};
}

Dataset::Dataset(Context& context, const InputSummary& input, const RowStore& store)
    : context_(context),
      input_(input),
      store_(store),
      encoding_(make_encoding(context, input, measure(context, *input.layout, store), store.weight())) {}

Dataset Dataset::head(size_t rows) const {
  Dataset head = *this;
  head.size_ = std::min(rows, size_);
  head.weight_ *= static_cast<double>(head.size_) / static_cast<double>(size_);
  return head;
}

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

void Dataset::scan_sample(Pass pass, const PassSteps<const Tile&>& steps, const PointSet& sample) const {
  constexpr size_t kMostTasks = 8;
  pass.rows = sample.size();
  const auto visit = [&](size_t slot, RowRange range) {
    steps.visit(slot, {range.first, range.count, sample.points[range.first], nullptr,
                       &sample.weights[range.first], nullptr});
  };
  run_pass(context_, pass, round_up(std::max<size_t>(divide_up(pass.rows, kMostTasks), 1024), pass.tile_rows),
           {std::cref(steps.prepare), std::cref(visit), std::cref(steps.finish)});
}

void Dataset::scan(Pass pass, const PassSteps<const Tile&>& steps) const {
  pass.rows = std::min(pass.rows, size());
  std::vector<Array<double>> points(encoding_.is_identity() ? 0 : context_.threads());
  // Categories can make a point far wider than its raw row.
  if (pass.tile_rows == 0 && width() > 8 * store_.format().width) pass.tile_rows = 32;
  if (!points.empty())
    pass.partial_bytes += std::min(size(), std::max<size_t>(pass.tile_rows, 32)) * width() * sizeof(double);
  const auto visit = [&](size_t slot, RowStore::StoredTile stored) {
    const auto& [first, rows] = stored;
    Tile tile{
        first, rows.size(), rows.values.data(), rows.values.data(), rows.weights.data(), rows.counts.data()};
    if (!points.empty()) {
      Array<double>& buffer = points[Workers::current_thread()];
      buffer.resize(tile.count * width());
      encode(rows.values, buffer.data());
      tile.points = buffer.data();
    }
    steps.visit(slot, tile);
  };
  store_.scan(pass, {std::cref(steps.prepare), std::cref(visit), std::cref(steps.finish)});
}

}  // namespace pgu
