#include "rows/measure_encoding.h"

#include <bit>

#include "base/hash.h"
#include "rows/row_hash.h"

namespace pgu {
namespace {

// Enough for the knees of a scale and the predictions of gaps. Means and deviations come from all rows.
constexpr size_t kSampleRows = 2048;
constexpr size_t kSampleValues = 1000000;

// Rows are drawn by a hash that does not depend on the order of the columns.
RowBatch draw_raw_rows(const RowStore& store, const Layout& layout, size_t features) {
  const size_t slots = layout.slots();
  const auto wanted = static_cast<double>(std::min(kSampleRows, kSampleValues / features));
  const double least_chance = wanted / static_cast<double>(store.rows());
  const std::optional<RowHash> hash = least_chance < 1 ? std::optional(RowHash(layout)) : std::nullopt;
  RowBatch sample(slots);
  std::vector<RowBatch> parts;
  const auto visit = [&](size_t part, RowStore::StoredTile tile) {
    for (size_t i = 0; i < tile.rows.size(); ++i) {
      const double* row = tile.rows.values[i];
      const double chance =
          std::clamp(wanted * tile.rows.weights[i] / store.weight(), std::min(least_chance, 1.0), 1.0);
      if (chance < 1 && to_unit_interval((*hash)(row)) >= chance) continue;
      parts[part].values.append(row);
      parts[part].weights.push_back(tile.rows.weights[i] / chance);
    }
  };
  const auto finish = [&](size_t part) {
    for (size_t i = 0; i < parts[part].size(); ++i) {
      sample.values.append(parts[part].values[i]);
      sample.weights.push_back(parts[part].weights[i]);
    }
    parts[part].resize(0);
  };
  store.scan({}, {[&](size_t count) { parts.assign(count, sample); }, visit, finish});

  return sample;
}

struct PlannedScale {
  size_t slot;
  RobustScale scale;
};

// For each number that stands alone. A block is scaled as a whole.
std::vector<PlannedScale> plan_scales(Context& context, const Layout& layout, RowBatch sample) {
  layout.apply_log(sample.values);
  std::vector<PlannedScale> plans;
  Array<std::pair<double, double>> column;
  for (size_t slot = 0; slot < layout.slots(); ++slot) {
    if (layout.shape() != Shape::kPoint &&
        layout.columns()[layout.column_of(slot)].kind != ColumnKind::kNumber)
      continue;
    context.poll();
    column.clear();
    for (size_t i = 0; i < sample.size(); ++i) {
      if (!std::isnan(sample.values[i][slot])) column.emplace_back(sample.values[i][slot], sample.weights[i]);
    }
    plans.push_back({slot, RobustScale(column)});
  }
  return plans;
}

struct Totals {
  SlotStats stats;
  Array<std::array<double, 2>> commonest;  // the weights of those values, by plan
};

Totals measure_slots(const Layout& layout, const RowStore& store, const std::vector<PlannedScale>& plans) {
  const size_t width = store.format().width;
  const Totals none{SlotStats(width), Array<std::array<double, 2>>(plans.size())};
  Totals total = none;
  std::vector<Totals> parts;
  const auto visit = [&](size_t part, RowStore::StoredTile tile) {
    RowBatch& rows = tile.rows;
    layout.apply_log(rows.values);
    for (size_t p = 0; p < plans.size(); ++p) {
      const auto [first, second] = plans[p].scale.commonest();
      const Bend bend = plans[p].scale.bend();
      std::array<double, 2> weights{};
      for (size_t i = 0; i < rows.size(); ++i) {
        double& value = rows.values[i][plans[p].slot];
        weights[0] += static_cast<double>(value == first) * rows.weights[i];
        weights[1] += static_cast<double>(value == second) * rows.weights[i];
        value = bend.of(value);
      }
      for (size_t v = 0; v < 2; ++v) parts[part].commonest[p][v] += weights[v];
    }
    parts[part].stats.add(rows.values.data(), rows.size(), rows.weights.data());
  };
  const auto finish = [&](size_t part) {
    total.stats.merge(parts[part].stats);
    for (size_t p = 0; p < plans.size(); ++p) {
      for (size_t v = 0; v < 2; ++v) total.commonest[p][v] += parts[part].commonest[p][v];
    }
    parts[part] = none;
  };
  store.scan({.partial_bytes = width * sizeof(SlotStats::Slot)},
             {[&](size_t count) { parts.assign(count, none); }, visit, finish});
  return total;
}

}  // namespace

Encoding measure_encoding(Context& context, const InputSummary& input, const RowStore& store) {
  const Layout& layout = *input.layout;
  if (!Encoding::needs_stats(layout)) return {input, SlotStats(), store.weight()};
  context.set_phase("measuring columns");
  const bool robust = layout.scale() == Scale::kAuto;
  const RowBatch sample = robust || layout.missing() == Missing::kPredict
                              ? draw_raw_rows(store, layout, input.categories.feature_count(layout))
                              : RowBatch();
  if (sample.values.columns() > 0 && sample.size() == 0) throw_unsolved("draw a sample of the rows");
  const std::vector<PlannedScale> plans =
      robust ? plan_scales(context, layout, sample) : std::vector<PlannedScale>();
  const Totals totals = measure_slots(layout, store, plans);
  std::vector<Encoding::SlotScale> scales(layout.slots());
  for (size_t p = 0; p < plans.size(); ++p) {
    const SlotStats::Slot& slot = totals.stats[plans[p].slot];
    if (slot.weight == 0) continue;
    const auto [first, second] = totals.commonest[p];
    scales[plans[p].slot] = {
        plans[p].scale.bend(),
        plans[p].scale.deviation({first / slot.weight, second / slot.weight}, slot.squares / slot.weight)};
  }
  Encoding encoding(input, totals.stats, store.weight(), scales);
  add_gap_model(context, sample, encoding);
  return encoding;
}

void add_gap_model(Context& context, const RowBatch& sample, Encoding& encoding) {
  if (!encoding.predicts()) return;
  Matrix scaled(sample.size(), encoding.features().size());
  for (size_t i = 0; i < sample.size(); ++i) encoding.raw_to_scaled(sample.values[i], scaled[i]);
  encoding.set_gap_model(GapModel::of_rows(context, encoding.gap_features(), scaled, sample.weights));
}

}  // namespace pgu
