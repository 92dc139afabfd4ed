#pragma once

#include <span>

#include "base/bytes.h"
#include "base/context.h"
#include "base/random.h"

namespace pgu {

// Two rows that differ in a category differ in two features, and the squares should add up to 1.
constexpr double kCategoryFactor = 0.70710678118654752440;

// The features [first, first + count) of one category column.
struct CategoryRange {
  size_t first;
  size_t count;
};

// Predicts the gaps in a scaled row, which are NaN, from its other values: the conditional mean of one
// Gaussian.
class GapModel {
 public:
  // Predicting a row costs the cube of its gaps among these. The other features get their mean.
  static constexpr size_t kMostInputs = 256;

  // How gaps are filled. Rows that all got their expected value would lie on a plane, or between two
  // clusters, and be a cluster of their own. So a fit sees likely values of other rows instead, drawn by a
  // hash of what is known.
  enum class Fill : uint8_t { kExpected, kDrawn };

  struct Features {
    std::vector<CategoryRange> categories;
    std::vector<size_t>
        column_widths;  // by feature: how many numbers share its column, which is 0 for a category
  };

  // By expectation-maximization on a sample. A model that has been stored no longer draws.
  static GapModel of_rows(Context& context, const Features& features, const Matrix& rows,
                          const Array<double>& weights);

  static GapModel read(ByteReader& in, std::vector<CategoryRange> categories, size_t width);
  void write(ByteWriter& out) const;
  size_t bytes() const { return precision_.bytes(); }

  void fill(double* row, Fill fill) const;

 private:
  // Pairs of what the other values predict and the real value, ascending.
  using Donors = Array<std::pair<double, double>>;

  // The gaps of one row among the inputs.
  struct Gaps {
    std::vector<size_t> inputs;
    std::vector<double> offsets;  // of all inputs from their means
    std::vector<double> factor;   // a lower triangle W by rows; the covariance of the gaps is W'W

    double at(size_t row, size_t column) const { return factor[row * (row + 1) / 2 + column]; }
  };

  GapModel(const Features& features, Array<double> mean, const Array<double>& variances);
  GapModel() = default;

  void set_covariance(const Matrix& of_inputs, double count);
  void predict(const double* row, Gaps& gaps) const;
  void draw_numbers(Gaps& gaps, Random& random) const;
  void share_out(double* values, CategoryRange range) const;

  std::vector<CategoryRange> categories_;
  Array<double> mean_;
  Array<uint32_t> inputs_;      // features, ascending
  Matrix precision_;            // of the inputs
  std::vector<Donors> donors_;  // by input
};

}  // namespace pgu
