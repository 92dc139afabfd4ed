#include "model/completion.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernels/product.h"
#include "model/capabilities.h"

namespace pgu {
namespace {

// One exemplar alone would pass its noise on.
constexpr size_t kAveragedExemplars = 5;

// Writes the point as scaled features. A direction gets the length that best fits the known values.
void unfold(const Encoding& encoding, const double* point, std::span<const double> known, double* out) {
  if (encoding.layout().metric() == Metric::kHaversine) return encoding.point_to_features(point, out);
  double product = 0;
  double norm = 0;
  for (size_t f = 0; f < known.size() && encoding.layout().metric() == Metric::kCosine; ++f) {
    if (std::isnan(known[f])) continue;
    product += known[f] * point[f];
    norm += point[f] * point[f];
  }
  const double length = norm > 1e-12 ? std::abs(product) / norm : 1;
  for (size_t f = 0; f < known.size(); ++f) out[f] = point[f] * length;
}

std::vector<double> scaled_with_gaps(const Encoding& encoding, std::span<const double> raw) {
  std::vector<double> scaled(encoding.features().size());
  encoding.raw_to_scaled(raw.data(), scaled.data());
  for (size_t f = 0; f < scaled.size(); ++f) {
    if (std::isnan(raw[encoding.features()[f].slot])) scaled[f] = kMissing;
  }
  return scaled;
}

// Far values are bent for the gap model. Undoing that can blow a prediction up, where a sum of far values
// would be right as it is. Without the bend, a wild code would. So of the two predictions, the one nearer to
// the mean counts.
void temper(const Encoding& encoding, std::span<const double> raw, std::vector<double>& values) {
  std::vector<Encoding::Feature> straight = encoding.features();
  std::vector<double> scaled = scaled_with_gaps(encoding, raw);
  for (auto [feature, coordinate] : std::views::zip(straight, scaled)) {
    feature.bend = {};
    if (!feature.is_category && !std::isnan(coordinate)) coordinate = feature.coordinate(raw[feature.slot]);
  }
  encoding.gap_model().fill(scaled.data(), GapModel::Fill::kExpected);
  for (auto [feature, coordinate, value] : std::views::zip(straight, scaled, values)) {
    if (!feature.is_category && std::abs(coordinate) < std::abs(feature.coordinate(value)))
      value = feature.value_at(coordinate);
  }
}

// A category takes its likeliest value other than NULL.
std::vector<double> filled_with(const Encoding& encoding, std::span<const double> raw,
                                const std::vector<double>& values) {
  std::vector<double> filled(std::from_range, raw);
  std::vector<double> chances(raw.size(), -HUGE_VAL);
  for (size_t f = 0; f < values.size(); ++f) {
    const Encoding::Feature& feature = encoding.features()[f];
    if (!std::isnan(raw[feature.slot])) continue;
    if (!feature.is_category) {
      filled[feature.slot] = std::clamp(require_finite(values[f]), -kMaxMagnitude, kMaxMagnitude);
    } else if (feature.code != kNullCategory && values[f] > chances[feature.slot]) {
      chances[feature.slot] = values[f];
      filled[feature.slot] = feature.code;
    }
  }
  return filled;
}

}  // namespace

bool fill_from_nearest(const Model& model, std::span<double> scaled) {
  const auto* clustering = model.offers<Clustering>();
  const auto* rows = model.offers<Exemplars>();
  if (clustering == nullptr && rows == nullptr) return false;
  const Matrix& points = rows != nullptr ? rows->exemplars() : clustering->centers();
  std::vector<double> other(scaled.size());
  std::vector<std::pair<double, size_t>> ranked;
  for (size_t i = 0; i < points.rows(); ++i) {
    if (rows == nullptr && !model.normal_clusters()[i]) continue;
    unfold(model.encoding, points[i], scaled, other.data());
    double squared = 0;
    for (size_t f = 0; f < scaled.size(); ++f)
      squared += std::isnan(scaled[f]) ? 0 : std::pow(scaled[f] - other[f], 2);
    ranked.emplace_back(require_finite(squared), i);
  }
  if (ranked.empty()) return false;
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), rows != nullptr ? kAveragedExemplars : 1));
  std::vector<double> mean(scaled.size());
  for (const auto& [squared, i] : ranked) {
    unfold(model.encoding, points[i], scaled, other.data());
    kernels::add_scaled(mean.data(), other.data(), 1 / static_cast<double>(ranked.size()), mean.size());
  }
  for (size_t f = 0; f < scaled.size(); ++f) scaled[f] = std::isnan(scaled[f]) ? mean[f] : scaled[f];
  return true;
}

std::vector<std::vector<double>> completions(const Model& model, std::span<const double> raw,
                                             const Poll& poll) {
  const Encoding& encoding = model.encoding;
  std::vector<std::vector<double>> rows;
  std::vector<double> values(encoding.features().size());
  if (encoding.predicts()) {
    encoding.raw_to_features(raw.data(), 1, values.data());
    if (encoding.layout().scale() == Scale::kAuto) temper(encoding, raw, values);
    rows.push_back(filled_with(encoding, raw, values));
  }
  std::vector<double> scaled = scaled_with_gaps(encoding, raw);
  const auto* components = model.offers<Components>();
  if (components != nullptr) components->fill_gaps(scaled.data(), poll);
  if (components != nullptr || fill_from_nearest(model, scaled)) {
    for (size_t f = 0; f < values.size(); ++f) values[f] = encoding.features()[f].value_at(scaled[f]);
    rows.push_back(filled_with(encoding, raw, values));
  }
  return rows;
}

}  // namespace pgu
