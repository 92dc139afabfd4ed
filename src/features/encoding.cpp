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

Encoding::Encoding(const InputSummary& input, const SlotStats& stats, double weight)
    : Encoding(input.layout, input.categories) {
  if (layout_->metric() != Metric::kHaversine) require_not_tiny(input.magnitude, "");
  if (needs_stats(*layout_)) {
    // Filled values lie at the mean, so they add weight and no squares.
    std::vector<double> squares(layout_->slots());
    for (size_t column = 0; column < layout_->columns().size(); ++column) {
      const size_t first = layout_->start(column);
      const size_t last = layout_->start(column + 1);
      double block = 0;
      for (size_t slot = first; slot < last; ++slot) block += stats[slot].squares;
      for (size_t slot = first; slot < last; ++slot) {
        squares[slot] = layout_->shape() == Shape::kPoint ? stats[slot].squares : block;
      }
    }
    const double correction = sample_correction(effective_count(weight, input.rows));
    for (Feature& feature : features_) {
      if (feature.is_category) continue;
      feature.fill = stats[feature.slot].mean;
      if (layout_->scale() != Scale::kStandard) continue;
      const double variance = squares[feature.slot] / weight * correction;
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
  }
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
    if (layout->scale() == Scale::kStandard) feature.offset = feature.fill;
  }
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
                             : entry.text == "NULL"      ? in_quotes("NULL")
                                                         : entry.text);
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

void Encoding::raw_to_points(const double* raw, size_t count, double* points) const {
  const size_t slots = layout_->slots();
  const size_t out_width = width();
  if (!needs_stats(*layout_) && !layout_->has_categories() && layout_->log_slots().empty()) {
    for (size_t i = 0; i < count; ++i) std::copy_n(raw + i * slots, slots, points + i * out_width);
  } else {
    for (size_t i = 0; i < count; ++i) {
      double* out = points + i * out_width;
      for (const Feature& feature : features_) {
        const double value = raw[i * slots + feature.slot];
        if (feature.is_category) {
          *out++ = static_cast<double>(value == feature.code) * kCategoryFactor;
        } else {
          const double known = std::isnan(value) ? feature.fill : feature.logged ? std::asinh(value) : value;
          *out++ = (known - feature.offset) * feature.factor;
        }
      }
    }
  }
  if (layout_->metric() == Metric::kEuclidean) return;
  for (size_t i = 0; i < count; ++i) apply_metric(points + i * out_width, points + i * out_width);
}

void Encoding::raw_to_features(const double* raw, size_t count, double* features) const {
  for (size_t i = 0; i < count; ++i, raw += layout_->slots()) {
    for (const Feature& feature : features_) {
      const double value = raw[feature.slot];
      if (feature.is_category) {
        *features++ = static_cast<double>(value == feature.code);
      } else {
        *features++ = !std::isnan(value) ? value : feature.logged ? std::sinh(feature.fill) : feature.fill;
      }
    }
  }
}

void Encoding::features_to_point(const double* features, double* point) const {
  for (size_t f = 0; f < features_.size(); ++f) {
    const Feature& feature = features_[f];
    point[f] = ((feature.logged ? std::asinh(features[f]) : features[f]) - feature.offset) * feature.factor;
  }
  apply_metric(point, point);
}

void Encoding::point_to_features(const double* point, double* features) const {
  if (layout_->metric() == Metric::kHaversine) {
    features[latitude_] = std::atan2(point[2], std::hypot(point[0], point[1])) / kRadiansPerDegree;
    features[1 - latitude_] = std::atan2(point[1], point[0]) / kRadiansPerDegree;
    return;
  }
  for (size_t f = 0; f < features_.size(); ++f) {
    const Feature& feature = features_[f];
    const double value = feature.offset + (feature.factor > 0 ? point[f] / feature.factor : 0);
    features[f] = feature.logged ? std::sinh(value) : value;
  }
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
  if (layout_->log_slots().empty()) return sum;
  for (size_t f = 0; f < features_.size(); ++f) {
    const Feature& feature = features_[f];
    if (feature.logged && feature.factor > 0)
      sum -= std::log(std::cosh(feature.offset + point[f] / feature.factor));
  }
  return sum;
}

}  // namespace pgu
