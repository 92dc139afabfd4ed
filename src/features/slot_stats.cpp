#include "features/slot_stats.h"

#include <cmath>

#include "base/product_limits.h"
#include "kernels/rows.h"

namespace pgu {
namespace {

double heaviest_known(const double* column, size_t stride, size_t count, const double* weights) {
  double value = 0;
  double weight = 0;
  for (size_t i = 0; i < count; ++i) {
    if (weights[i] <= weight || std::isnan(column[i * stride])) continue;
    value = column[i * stride];
    weight = weights[i];
  }
  return value;
}

}  // namespace

void SlotStats::Slot::merge(const Slot& other) {
  if (other.weight == 0) return;
  const double total = weight + other.weight;
  const double own_share = weight / total;
  const double other_share = other.weight / total;
  const double gap = other.mean - mean;
  const double between = gap * gap * weight * other_share;

  squares += other.squares + between;
  // A step from the heavier side is short, so it keeps that side's digits.
  mean = other_share <= own_share ? mean + gap * other_share : other.mean - gap * own_share;
  weight = total;
  magnitude = std::max(magnitude, other.magnitude);
}

void SlotStats::add(const double* rows, size_t count, const double* weights) {
  const size_t width = size();
  // Sums about the heaviest row lose little: no row that matters can be many deviations from it.
  const auto heaviest = static_cast<size_t>(std::max_element(weights, weights + count) - weights);
  Matrix sums(5, width);
  double* origins = sums[4];
  for (size_t slot = 0; slot < width; ++slot) {
    origins[slot] = rows[heaviest * width + slot];
    if (std::isnan(origins[slot])) origins[slot] = heaviest_known(rows + slot, width, count, weights);
  }
  kernels::power_sums(rows, count, width, weights, origins, sums.data());
  for (size_t slot = 0; slot < width; ++slot) {
    Slot batch{sums[0][slot], origins[slot], sums[2][slot], sums[3][slot]};
    const double sum = sums[1][slot];
    if (batch.weight == 0) continue;
    const double shift = sum / batch.weight;
    batch.mean += shift;

    batch.squares = std::max(batch.squares - shift * sum, 0.0);
    slots_[slot].merge(batch);
  }
}

void SlotStats::merge(const SlotStats& other) {
  for (size_t slot = 0; slot < size(); ++slot) slots_[slot].merge(other[slot]);
}

void SlotStats::convert(const Conversion& conversion, double weight) {
  Array<Slot> converted(conversion.slots());
  for (size_t slot = 0; slot < converted.size(); ++slot) {
    const double fill = conversion.fill(slot);
    if (conversion.source(slot) != Conversion::kNone) {
      converted[slot] = slots_[conversion.source(slot)];
    } else if (!std::isnan(fill)) {
      converted[slot] = {weight, fill, 0, std::abs(fill)};
    }
  }
  slots_ = std::move(converted);
}

void SlotStats::write(ByteWriter& out) const { out.put_values(slots_); }

SlotStats SlotStats::read(ByteReader& in, size_t slots) {
  SlotStats stats(slots);
  for (Slot& slot : stats.slots_) {
    slot = {in.get_weight(), in.get_number(), in.get_nonnegative()};
    if (in.format() == 1) in.get_number();  // a sum of cubes
    slot.magnitude = in.get_nonnegative();
    require_intact(std::abs(slot.mean) <= 2 * kMaxMagnitude, "a mean is out of range");
  }
  return stats;
}

}  // namespace pgu
