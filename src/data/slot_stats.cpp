#include "data/slot_stats.h"

#include <cmath>

#include "base/product_limits.h"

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
  cubes += other.cubes + between * gap * (own_share - other_share) +
           3 * gap * (own_share * other.squares - other_share * squares);
  if (!std::isfinite(cubes)) cubes = 0;  // It only prompts a notice.
  squares += other.squares + between;
  // A step from the heavier side is short, so it keeps that side's digits.
  mean = other_share <= own_share ? mean + gap * other_share : other.mean - gap * own_share;
  weight = total;
  magnitude = std::max(magnitude, other.magnitude);
}

double SlotStats::Slot::skewness() const {
  return squares > 0 ? cubes / squares / std::sqrt(squares / weight) : 0;
}

void SlotStats::add(const double* rows, size_t count, const double* weights) {
  const size_t width = size();
  // Sums about the heaviest row lose little: no row that matters can be many deviations from it.
  const auto heaviest = static_cast<size_t>(std::max_element(weights, weights + count) - weights);
  for (size_t slot = 0; slot < width; ++slot) {
    const double* column = rows + slot;
    double origin = column[heaviest * width];
    if (std::isnan(origin)) origin = heaviest_known(column, width, count, weights);
    Slot batch;
    double sum = 0;
    for (size_t i = 0; i < count; ++i) {
      const double value = column[i * width];
      if (std::isnan(value)) continue;
      const double offset = value - origin;
      const double weighted = weights[i] * offset;
      batch.weight += weights[i];
      sum += weighted;
      batch.squares += weighted * offset;
      batch.cubes += weighted * offset * offset;
      batch.magnitude = std::max(batch.magnitude, std::abs(value));
    }
    if (batch.weight == 0) continue;
    const double shift = sum / batch.weight;
    batch.mean = origin + shift;
    batch.cubes += shift * (2 * shift * sum - 3 * batch.squares);
    batch.squares = std::max(batch.squares - shift * sum, 0.0);
    slots_[slot].merge(batch);
  }
}

void SlotStats::merge(const SlotStats& other) {
  for (size_t slot = 0; slot < size(); ++slot) slots_[slot].merge(other[slot]);
}

void SlotStats::widen(Widening widening, double weight) {
  const Slot filled =
      std::isnan(widening.fill) ? Slot() : Slot{weight, widening.fill, 0, 0, std::abs(widening.fill)};
  slots_.insert(slots_.begin() + static_cast<ptrdiff_t>(widening.at), widening.count, filled);
}

void SlotStats::write(ByteWriter& out) const { out.put_values(slots_); }

SlotStats SlotStats::read(ByteReader& in, size_t slots) {
  SlotStats stats(slots);
  for (Slot& slot : stats.slots_) {
    slot = {in.get_nonnegative(), in.get_number(), in.get_nonnegative(), in.get_number(),
            in.get_nonnegative()};
    require_intact(std::abs(slot.mean) <= 2 * kMaxMagnitude, "a mean is out of range");
  }
  return stats;
}

}  // namespace pgu
