#include "base/error.h"
#include "features/categories.h"
#include "kernels/rows.h"

namespace pgu {

// The checks that each raw row passes on its way to a fit or a scorer.

double Layout::prepared_magnitude(double* raw) const {
  constexpr double kSkip = -1;
  double largest = kernels::tidy_values(raw, slots());
  if (!(largest <= kMaxMagnitude) || slots() == 0 || absent_block_)
    largest = prepare_incomplete(raw).value_or(kSkip);
  if (largest == kSkip || metric() == Metric::kEuclidean) return largest;
  if (metric() == Metric::kHaversine) check_place(raw);
  if (metric() == Metric::kCosine && largest == 0) return kSkip;
  return largest;
}

std::optional<double> Layout::prepare_incomplete(double* raw) const {
  if (std::none_of(raw, raw + slots(), [](double x) { return std::isfinite(x); })) return std::nullopt;
  double largest = 0;
  for (size_t slot = 0; slot < slots(); ++slot) {
    double& value = raw[slot];
    if (!std::isfinite(value)) value = fill(slot);
    if (std::abs(value) > kMaxMagnitude) {
      throw Error(Fault::kOutOfRange,
                  formatted("expected values up to {} in size, got {} in \"{}\"", kMaxMagnitude, value,
                            slot_name(slot)),
                  "Divide the feature by a constant, or filter such rows out.");
    }
    if (!std::isnan(value)) {
      largest = std::max(largest, std::abs(value));
    } else if (is_category(slot)) {
      value = kNullCategory;
    } else if (missing() == Missing::kSkip) {
      return std::nullopt;
    } else if (missing() == Missing::kError) {
      throw_missing(slot_name(slot));
    }
  }
  if (!absent_block_) return largest;
  if (missing() == Missing::kError) throw_missing(columns()[*absent_block_].name);
  return std::nullopt;
}

void Layout::throw_missing(const std::string& name) {
  throw Error(Fault::kMissingValue, formatted("expected a number in \"{}\", got NULL, NaN or infinity", name),
              "Set the option \"missing\" to \"predict\" or \"skip\", or filter such rows out.");
}

void Layout::check_place(const double* raw) const {
  const size_t latitude = latitude_slot(*this);
  if (std::abs(raw[latitude]) > 90 || std::abs(raw[1 - latitude]) > 360) {
    throw Error(Fault::kOutOfRange,
                formatted("expected a longitude within 360 and a latitude within 90 degrees, got {} and {}",
                          raw[1 - latitude], raw[latitude]),
                "Longitude comes first. For projected coordinates use the metric \"euclidean\".");
  }
}

}  // namespace pgu
