#include "rows/dataset.h"

#include "base/error.h"
#include "rows/measure_encoding.h"

namespace pgu {

Dataset::Dataset(Context& context, const InputSummary& input, const RowStore& store)
    : context_(context), input_(input), store_(store), encoding_(measure_encoding(context, input, store)) {}

Dataset Dataset::head(size_t rows) const {
  Dataset head = *this;
  head.size_ = std::min(rows, size_);
  head.weight_ *= static_cast<double>(head.size_) / static_cast<double>(size_);
  return head;
}

void Dataset::encode(const Matrix& raw, double* points, GapModel::Fill fill) const {
  if (extra_slots() == 0) {
    encoding_.raw_to_points(raw.data(), raw.rows(), points, fill);
    return;
  }
  for (size_t i = 0; i < raw.rows(); ++i, points += width()) {
    encoding_.raw_to_points(raw[i], 1, points, fill);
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
      encode(rows.values, buffer.data(),
             pass.as_scored || as_scored_ ? GapModel::Fill::kExpected : GapModel::Fill::kDrawn);
      tile.points = buffer.data();
    }
    steps.visit(slot, tile);
  };
  store_.scan(pass, {std::cref(steps.prepare), std::cref(visit), std::cref(steps.finish)});
}

}  // namespace pgu
