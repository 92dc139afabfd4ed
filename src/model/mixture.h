#pragma once

#include <array>

#include "model/capabilities.h"

namespace pgu {

// Stored.
enum class Covariance : uint8_t { kFull, kDiagonal, kTied, kSpherical };
constexpr std::array<std::string_view, 4> kCovarianceNames = {"full", "diag", "tied", "spherical"};

inline bool is_diagonal(Covariance covariance) {
  return covariance == Covariance::kDiagonal || covariance == Covariance::kSpherical;
}

// The coordinates that are Gaussian: the numbers, less those that scaling found constant.
Array<size_t> gaussian_coordinates(const Encoding& encoding);

// Gaussians over the numbers, times a multinomial for each category. The loss is minus the log density of the
// point.
class Mixture final : public Clustering, public Anomalies, public Probabilities {
 public:
  static constexpr std::string_view kTag = "MIXT";

  struct Parameters {
    Covariance covariance = Covariance::kFull;
    Array<double> weights;
    Matrix means;          // k by width; a category's coordinates hold its chances, as points do
    Matrix whitening;      // a row for each component, or one if tied; see kernels::Gaussian
    double smoothing = 0;  // the chance set aside for values that a component has not seen
  };

  Mixture(const Encoding& encoding, Parameters parameters);
  static std::unique_ptr<Body> read(ByteReader& in, const Encoding& encoding, const Poll& poll);
  static size_t whitening_size(Covariance covariance, size_t gaussians);

  std::string_view tag() const override { return kTag; }
  void write(ByteWriter& out) const override;
  size_t k() const override { return parameters_.weights.size(); }
  size_t bytes() const override {
    return parameters_.means.bytes() + parameters_.whitening.bytes() + across_lanes_.bytes();
  }
  const Matrix& centers() const override { return parameters_.means; }
  double work_per_row() const override;
  const Parameters& parameters() const { return parameters_; }

  void assign(const double* points, size_t count, uint32_t* labels, double* losses,
              Scratch& scratch) const override;
  uint32_t assign_one(const double* point, Scratch& scratch) const override;
  Shares shares(const double* points, size_t count, Scratch& scratch) const override;
  double weight(uint32_t label) const override { return parameters_.weights[label]; }

  // Fills scratch.values with log(weight * density), k by `stride`, and leaves room for one more row. The
  // stride is PanelsView::padded(count), or may be 1 for one point. Fills scratch.indexes with the coordinate
  // of each point's value in each category, or the width where the fit never saw the value or it is a gap.
  void log_terms(const double* points, size_t count, size_t stride, Scratch& scratch) const;
  // The mean of a component's term over points with this mean, whose Gaussian coordinates have this
  // covariance. That is laid out as the whitening is.
  double mean_log_term(size_t label, const double* mean, const double* covariance, const Poll& poll) const;

  void anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                      const std::vector<bool>& normal, double* scores, Scratch& scratch) const override;
  double coordinate_costs(const double* point, uint32_t label, double* costs) const override;
  Matrix feature_covariance(const Encoding& encoding, uint32_t label, const Poll& poll) const override;

 private:
  const double* whitening(size_t label) const {
    return parameters_.whitening[parameters_.whitening.rows() == 1 ? 0 : label];
  }
  double whitening_diagonal(size_t label, size_t i) const;
  void lay_across_lanes();
  void gaussian_terms(const double* points, size_t count, size_t stride, Scratch& scratch) const;
  void find_category_values(const double* points, size_t count, Scratch& scratch) const;
  void add_category_terms(size_t count, size_t stride, Scratch& scratch) const;
  // Returns the stride.
  size_t log_terms(const double* points, size_t count, Scratch& scratch) const;
  Shares normalize(size_t count, size_t stride, Scratch& scratch) const;

  Parameters parameters_;
  Array<size_t> gaussians_;
  std::vector<CategoryRange> categories_;
  Matrix gaussian_means_;
  Array<double> log_scales_;
  Array<uint32_t> category_at_;  // for each coordinate; the number of categories for a Gaussian or a constant
  Matrix log_chances_;           // width + 1 by k, padded; zero but for category coordinates
  Panels<double> across_lanes_;  // the Gaussians, for rows that come one at a time; may be empty
};

}  // namespace pgu
