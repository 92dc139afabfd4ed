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

// The gap model's prediction, with the knees of each bend moved out by this many spreads.
std::vector<double> predicted(const Encoding& encoding, std::span<const double> raw, double spreads) {
  std::vector<Encoding::Feature> features = encoding.features();
  std::vector<double> values = scaled_with_gaps(encoding, raw);
  for (auto [feature, value] : std::views::zip(features, values)) {
    feature.bend.low -= spreads * feature.bend.unit;
    feature.bend.high += spreads * feature.bend.unit;
    if (!feature.is_category && !std::isnan(value)) value = feature.coordinate(raw[feature.slot]);
  }
  encoding.gap_model().fill(values.data(), GapModel::Fill::kExpected);
  for (auto [feature, value] : std::views::zip(features, values)) value = feature.value_at(value);
  return values;
}

// Bent values no longer add up, and undoing a bend can blow a prediction up. Without any bend, a wild code
// would. So only very far values are bent here, and of that prediction and the straight one, the one nearer
// to the mean counts.
std::vector<double> tempered_prediction(const Encoding& encoding, std::span<const double> raw) {
  constexpr double kStraightSpreads = 10;
  std::vector<double> values = predicted(encoding, raw, kStraightSpreads);
  if (encoding.layout().scale() != Scale::kAuto) return values;
  for (auto [feature, value, straight] :
       std::views::zip(encoding.features(), values, predicted(encoding, raw, HUGE_VAL))) {
    if (!(std::abs(feature.coordinate(value)) <= std::abs(feature.coordinate(straight)))) value = straight;
  }
  return values;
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
  if (encoding.predicts()) rows.push_back(filled_with(encoding, raw, tempered_prediction(encoding, raw)));
  std::vector<double> scaled = scaled_with_gaps(encoding, raw);
  const auto* components = model.offers<Components>();
  if (components != nullptr) components->fill_gaps(scaled.data(), poll);
  if (components != nullptr || fill_from_nearest(model, scaled)) {
    for (auto [feature, value] : std::views::zip(encoding.features(), scaled))
      value = feature.value_at(value);
    rows.push_back(filled_with(encoding, raw, scaled));
  }
  return rows;
}

}  // namespace pgu
