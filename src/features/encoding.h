#pragma once

#include <memory>
#include <string>
#include <vector>

#include "features/gap_model.h"
#include "features/input_summary.h"
#include "features/robust_scale.h"
#include "features/slot_stats.h"

// Three views of a row. Raw: slots, as read. Features: numbers in their own units, and 0 or 1 for each value
// of a category. Point: the features after log, scaling and the metric, where distances are Euclidean.
namespace pgu {

class Encoding {
 public:
  static constexpr double kEarthRadius = 6371008.8;

  // point = (feature, after any log and the bend, - offset) * factor
  struct Feature {
    size_t slot;
    bool is_category = false;
    bool logged = false;
    double code = 0;  // of a category's value
    double offset = 0;
    double factor = 1;
    double fill = 0;  // the mean, after any log and the bend
    Bend bend;

    double coordinate(double value) const {
      return (bend.of(logged ? std::asinh(value) : value) - offset) * factor;
    }
    double value_at(double coordinate) const;
    // The logarithm of the slope of value_at(), less that of 1 / factor.
    double log_stretch(double coordinate) const;
  };

  // What "scale": "auto" has found for a slot. A deviation of 0 leaves it to the standard.
  struct SlotScale {
    Bend bend;
    double deviation = 0;
  };

  static bool needs_stats(const Layout& layout) {
    return layout.scale() != Scale::kNone || layout.fills_gaps();
  }
  // `stats` are of rows after Layout::apply_log and any bend, and may be empty unless needs_stats().
  Encoding(const InputSummary& input, const SlotStats& stats, double weight,
           std::span<const SlotScale> scales = {});

  // An encoding that predicts gaps needs a model of them before it makes points.
  bool predicts() const { return layout_->missing() == Missing::kPredict; }
  GapModel::Features gap_features() const;
  void set_gap_model(GapModel gaps) { gaps_ = std::make_shared<GapModel>(std::move(gaps)); }
  // Only if predicts().
  const GapModel& gap_model() const { return *gaps_; }
  size_t bytes() const { return gaps_ ? gaps_->bytes() : 0; }
  static Encoding read(ByteReader& in);
  void write(ByteWriter& out) const;

  const Layout& layout() const { return *layout_; }
  const Categories& categories() const { return categories_; }
  const std::vector<Feature>& features() const { return features_; }
  const std::vector<CategoryRange>& category_ranges() const { return category_ranges_; }
  std::vector<std::string> feature_names() const;
  size_t width() const { return layout_->metric() == Metric::kHaversine ? 3 : features_.size(); }
  // Prepared raw rows are points already.
  bool is_identity() const { return is_identity_; }
  // Means and deviations of points convert exactly to those of features.
  bool is_affine() const { return layout_->metric() == Metric::kEuclidean && is_straight() && !predicts(); }

  // Raw rows must have been prepared by the layout.
  void raw_to_points(const double* raw, size_t count, double* points,
                     GapModel::Fill fill = GapModel::Fill::kExpected) const;
  // The features as coordinates, before the metric. Gaps that are to be predicted are NaN, and make the
  // result true.
  bool raw_to_scaled(const double* raw, double* scaled) const;
  // How many columns hold what training never showed and a point cannot tell: a new category, or a constant
  // changed.
  size_t novelties(const double* raw) const;
  void raw_to_features(const double* raw, size_t count, double* features) const;

  void features_to_point(const double* features, double* point) const;
  void point_to_features(const double* point, double* features) const;
  // Moves a mean of points to where the metric's centers lie. False if it has no direction.
  bool project_center(double* point) const;
  // The metric's distance between points that are this squared distance apart.
  double distance(double squared) const;
  void to_distances(double* squared, size_t count) const;
  // The inverse of distance().
  double squared_distance(double distance) const;
  // The logarithm of |d point / d features| over the numbers that count.
  double log_jacobian(const double* point) const;

 private:
  Encoding(std::shared_ptr<const Layout> layout, Categories categories);
  void apply_metric(const double* scaled, double* point) const;
  void finish();
  bool is_straight() const { return layout_->log_slots().empty() && layout_->scale() != Scale::kAuto; }

  std::shared_ptr<const Layout> layout_;
  Categories categories_;
  std::vector<Feature> features_;
  std::vector<CategoryRange> category_ranges_;
  std::vector<double> codes_;        // those of features_, side by side; none without categories
  std::vector<double> plain_rules_;  // for kernels::scale_plain_rows, where that applies
  std::shared_ptr<const GapModel> gaps_;
  bool is_identity_ = false;
  size_t latitude_ = 1;
  double log_factors_ = 0;
};

}  // namespace pgu
