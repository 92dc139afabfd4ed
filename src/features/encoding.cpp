#include "features/encoding.h"

#include <numbers>
#include <tuple>

#include "base/error.h"
#include "kernels/product.h"
#include "kernels/rows.h"

namespace pgu {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

void require_not_tiny(double magnitude, const std::string& where) {
  if (magnitude == 0 || magnitude >= kMinMagnitude) return;
  throw Error(Fault::kOutOfRange,
              formatted("expected values of at least {} in size, got none above {}{}", kMinMagnitude,
                        magnitude, where),
              "Multiply the features by a constant.");
}

bool normalize(double* point, size_t width) {
  const double largest = kernels::tidy_values(point, width);
  if (largest == 0) return false;
  // A true division makes all multiples of a row the same point, and keeps the squares in range.
  kernels::divide(point, width, largest);
  const double inverse = 1 / std::sqrt(kernels::dot(point, point, width));
  for (size_t j = 0; j < width; ++j) point[j] *= inverse;
  return true;
}

}  // namespace

Encoding::Encoding(std::shared_ptr<const Layout> layout, Categories categories)
    : layout_(std::move(layout)), categories_(std::move(categories)) {
  if (predicts()) categories_.forget_nulls();
  features_.reserve(categories_.feature_count(*layout_));
  for (size_t column = 0; column < layout_->columns().size(); ++column) {
    const size_t start = layout_->start(column);
    if (layout_->columns()[column].kind != ColumnKind::kCategory) {
      for (size_t slot = start; slot < layout_->start(column + 1); ++slot) {
        features_.push_back({.slot = slot, .logged = layout_->is_logged(slot)});
      }
      continue;
    }
    std::vector<Categories::Entry> values = categories_.of(column);
    std::ranges::sort(values, {}, [](const auto& value) {
      return std::pair(value.code == kNullCategory, std::string_view(value.text));
    });
    category_ranges_.push_back({features_.size(), values.size()});
    for (const auto& value : values) {
      features_.push_back(
          {.slot = start, .is_category = true, .code = value.code, .factor = kCategoryFactor});
    }
  }
}

Encoding::Encoding(const InputSummary& input, const SlotStats& stats, double weight,
                   std::span<const SlotScale> scales)
    : Encoding(input.layout, input.categories) {
  if (layout_->metric() != Metric::kHaversine) require_not_tiny(input.magnitude, "");
  if (needs_stats(*layout_)) {
    // Values that are filled with the mean add weight and no squares.
    const auto variance_of = [&](size_t slot) {
      return stats[slot].squares / (predicts() && stats[slot].weight > 0 ? stats[slot].weight : weight);
    };
    std::vector<double> variances(layout_->slots());
    for (size_t column = 0; column < layout_->columns().size(); ++column) {
      const size_t first = layout_->start(column);
      const size_t last = layout_->start(column + 1);
      double block = 0;
      for (size_t slot = first; slot < last; ++slot) block += variance_of(slot);
      for (size_t slot = first; slot < last; ++slot) {
        variances[slot] = layout_->shape() == Shape::kPoint ? variance_of(slot) : block;
      }
    }
    const double correction = sample_correction(effective_count(weight, input.rows));
    for (Feature& feature : features_) {
      if (feature.is_category) continue;
      feature.fill = stats[feature.slot].mean;
      if (layout_->scale() == Scale::kNone) continue;
      const SlotScale scale = scales.empty() ? SlotScale() : scales[feature.slot];
      feature.bend = scale.bend;
      const double variance =
          scale.deviation > 0 ? scale.deviation * scale.deviation : variances[feature.slot] * correction;
      if (variance < kMinMagnitude && stats[feature.slot].magnitude < kMinMagnitude) {
        require_not_tiny(stats[feature.slot].magnitude, " in " + in_quotes(layout_->slot_name(feature.slot)));
      }
      feature.offset = feature.fill;
      feature.factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
    }
  }
  finish();
}

void Encoding::finish() {
  is_identity_ = is_affine() && !needs_stats(*layout_) && !layout_->has_categories();
  if (layout_->metric() == Metric::kHaversine) latitude_ = latitude_slot(*layout_);
  for (const Feature& feature : features_) {
    if (!feature.is_category && feature.factor > 0 && feature.factor != 1)
      log_factors_ += std::log(feature.factor);
    if (layout_->has_categories()) codes_.push_back(feature.code);
  }
  if (!needs_stats(*layout_) || layout_->has_categories() || !layout_->log_slots().empty() ||
      layout_->metric() != Metric::kEuclidean)
    return;
  plain_rules_.resize(4 * width());
  for (size_t f = 0; f < width(); ++f) {
    const Feature& feature = features_[f];
    const std::array rule{feature.bend.low, feature.bend.high, feature.offset, feature.factor};
    for (size_t part = 0; part < rule.size(); ++part) plain_rules_[part * width() + f] = rule[part];
  }
}

void Encoding::write(ByteWriter& out) const {
  layout_->write(out);
  categories_.write(*layout_, out);
  if (!needs_stats(*layout_)) return;
  for (const Feature& feature : features_) {
    if (feature.is_category) continue;
    out.put(feature.fill);
    out.put(feature.factor);
    if (layout_->scale() == Scale::kAuto)
      out.put_values(std::array{feature.bend.low, feature.bend.high, feature.bend.unit});
  }
  if (gaps_) gaps_->write(out);
}

Encoding Encoding::read(ByteReader& in) {
  auto layout = std::make_shared<const Layout>(Layout::read(in));
  Encoding encoding(layout, Categories::read(*layout, in));
  require_intact(!encoding.features_.empty(), "it has no features");
  for (const CategoryRange& range : encoding.category_ranges_)
    require_intact(range.count > 0, "a category has no values");
  for (Feature& feature : encoding.features_) {
    if (feature.is_category || !needs_stats(*layout)) continue;
    feature.fill = in.get_number();
    feature.factor = in.get_nonnegative();
    if (layout->scale() != Scale::kNone) feature.offset = feature.fill;
    if (layout->scale() == Scale::kAuto) feature.bend = {in.get_number(), in.get_number(), in.get_number()};
    require_intact(feature.bend.low <= feature.bend.high && feature.bend.unit >= kMinMagnitude,
                   "a scale is out of range");
  }
  if (encoding.predicts())
    encoding.set_gap_model(GapModel::read(in, encoding.category_ranges_, encoding.features_.size()));
  encoding.finish();
  return encoding;
}

std::vector<std::string> Encoding::feature_names() const {
  std::vector<std::string> names;
  names.reserve(features_.size());
  size_t column = 0;
  for (const Feature& feature : features_) {
    names.push_back(layout_->slot_name(feature.slot));
    if (!feature.is_category) continue;
    while (layout_->start(column + 1) <= feature.slot) ++column;
    for (const Categories::Entry& entry : categories_.of(column)) {
      if (entry.code != feature.code) continue;
      names.back() += "=" + (entry.code == kNullCategory ? "NULL"
                             : entry.spelling == "NULL"  ? in_quotes("NULL")
                                                         : entry.spelling);
    }
  }
  return names;
}

// `scaled` may be `point`.
void Encoding::apply_metric(const double* scaled, double* point) const {
  if (layout_->metric() == Metric::kCosine) normalize(point, width());
  if (layout_->metric() != Metric::kHaversine) return;
  const double latitude = scaled[latitude_] * kRadiansPerDegree;
  const double longitude = scaled[1 - latitude_] * kRadiansPerDegree;
  point[0] = std::cos(latitude) * std::cos(longitude);
  point[1] = std::cos(latitude) * std::sin(longitude);
  point[2] = std::sin(latitude);
}

double Encoding::Feature::value_at(double coordinate) const {
  const double value = bend.inverse(offset + (factor > 0 ? coordinate / factor : 0));
  return logged ? std::sinh(value) : value;
}

double Encoding::Feature::log_stretch(double coordinate) const {
  const double bent = offset + coordinate / factor;
  return bend.log_stretch(bent) + (logged ? std::log(std::cosh(bend.inverse(bent))) : 0);
}

GapModel::Features Encoding::gap_features() const {
  GapModel::Features features{category_ranges_};
  for (const Feature& feature : features_)
    features.column_widths.push_back(
        feature.is_category ? 0 : layout_->columns()[layout_->column_of(feature.slot)].width);
  return features;
}

bool Encoding::raw_to_scaled(const double* raw, double* scaled) const {
  const bool leaves_gaps = predicts();
  bool has_gap = false;
  size_t matches = 0;
  for (size_t f = 0, category = 0; f < features_.size(); ++f) {
    const Feature& feature = features_[f];
    const double value = raw[feature.slot];
    if (feature.is_category) {
      const size_t count = category_ranges_[category++].count;
      matches += kernels::mark_equal(&codes_[f], count, value, kCategoryFactor, scaled + f) ? 1 : 0;
      f += count - 1;
    } else if (!std::isnan(value)) {
      scaled[f] = feature.coordinate(value);
    } else {
      has_gap = true;
      scaled[f] = leaves_gaps ? kMissing : (feature.fill - feature.offset) * feature.factor;
    }
  }
  if (!leaves_gaps || matches == category_ranges_.size()) return leaves_gaps && has_gap;
  // A value that the fit never saw says no more of the row than NULL does.
  for (const auto [first, count] : category_ranges_) {
    const std::span values(scaled + first, count);
    if (!std::ranges::contains(values, kCategoryFactor)) std::ranges::fill(values, kMissing);
  }
  return true;
}

void Encoding::raw_to_points(const double* raw, size_t count, double* points, GapModel::Fill fill) const {
  const size_t slots = layout_->slots();
  const size_t out_width = width();
  const bool is_plain = !needs_stats(*layout_) && !layout_->has_categories() && layout_->log_slots().empty();
  for (size_t i = 0; i < count; ++i, raw += slots, points += out_width) {
    if (!plain_rules_.empty()) {
      const size_t done = kernels::scale_plain_rows(raw, count - i, slots, plain_rules_.data(), points);
      i += done;
      if (i == count) return;
      raw += done * slots;
      points += done * slots;
    }
    if (is_plain) {
      std::copy_n(raw, slots, points);
    } else if (raw_to_scaled(raw, points)) {
      gaps_->fill(points, fill);
    }
    if (layout_->metric() != Metric::kEuclidean) apply_metric(points, points);
  }
}

void Encoding::raw_to_features(const double* raw, size_t count, double* features) const {
  if (!layout_->has_categories()) {
    std::copy_n(raw, count * features_.size(), features);
    if (std::isfinite(kernels::tidy_values(features, count * features_.size()))) return;
  }
  for (size_t i = 0; i < count; ++i, raw += layout_->slots(), features += features_.size()) {
    const bool may_have_gaps =
        predicts() && (layout_->has_categories() ||
                       std::any_of(raw, raw + layout_->slots(), [](double x) { return std::isnan(x); }));
    if (may_have_gaps && raw_to_scaled(raw, features)) gaps_->fill(features, GapModel::Fill::kExpected);
    for (size_t f = 0; f < features_.size(); ++f) {
      const Feature& feature = features_[f];
      const double value = raw[feature.slot];
      if (feature.is_category) {
        features[f] =
            may_have_gaps ? features[f] / kCategoryFactor : static_cast<double>(value == feature.code);
      } else {
        features[f] =
            !std::isnan(value)
                ? value
                : feature.value_at(may_have_gaps ? features[f]
                                                 : (feature.fill - feature.offset) * feature.factor);
      }
    }
  }
}

size_t Encoding::novelties(const double* raw) const {
  size_t count = 0;
  for (const Feature& feature : features_) {
    const double value = raw[feature.slot];
    if (feature.factor == 0 && !std::isnan(value))
      count += (feature.logged ? std::asinh(value) : value) != feature.fill ? 1 : 0;
  }
  for (const CategoryRange range : category_ranges_)
    count += raw[features_[range.first].slot] == kUnseenCategory ? 1 : 0;
  return count;
}

void Encoding::features_to_point(const double* features, double* point) const {
  for (size_t f = 0; f < features_.size(); ++f) point[f] = features_[f].coordinate(features[f]);
  apply_metric(point, point);
}

void Encoding::point_to_features(const double* point, double* features) const {
  if (layout_->metric() == Metric::kHaversine) {
    features[latitude_] = std::atan2(point[2], std::hypot(point[0], point[1])) / kRadiansPerDegree;
    features[1 - latitude_] = std::atan2(point[1], point[0]) / kRadiansPerDegree;
    return;
  }
  for (size_t f = 0; f < features_.size(); ++f) features[f] = features_[f].value_at(point[f]);
}

bool Encoding::project_center(double* point) const {
  return layout_->metric() == Metric::kEuclidean || normalize(point, width());
}

double Encoding::distance(double squared) const {
  if (layout_->metric() == Metric::kCosine) return squared / 2;
  const double chord = std::sqrt(squared);
  return layout_->metric() == Metric::kEuclidean ? chord
                                                 : 2 * kEarthRadius * std::asin(std::min(chord / 2, 1.0));
}

void Encoding::to_distances(double* squared, size_t count) const {
  if (layout_->metric() == Metric::kEuclidean) {
    std::transform(squared, squared + count, squared, [](double x) { return std::sqrt(x); });
  } else {
    std::transform(squared, squared + count, squared, [this](double x) { return distance(x); });
  }
}

double Encoding::squared_distance(double distance) const {
  if (layout_->metric() == Metric::kCosine) return 2 * distance;
  if (layout_->metric() == Metric::kEuclidean) return distance * distance;
  return std::pow(2 * std::sin(std::min(distance / kEarthRadius, std::numbers::pi) / 2), 2);
}

double Encoding::log_jacobian(const double* point) const {
  double sum = log_factors_;
  if (is_straight()) return sum;
  for (size_t f = 0; f < features_.size(); ++f) {
    if (features_[f].factor > 0) sum -= features_[f].log_stretch(point[f]);
  }
  return sum;
}

}  // namespace pgu
