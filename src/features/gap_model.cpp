#include "features/gap_model.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "features/slot_stats.h"
#include "kernels/product.h"
#include "linalg/dense.h"

namespace pgu {
namespace {

// Rarer values of a category say little of other columns, and would make a gap in it dear.
constexpr size_t kMostValues = 12;
// Each step leaves about the share of the cells that is missing of the error in the covariance.
constexpr int kSteps = 6;
// Each value of a category is taken to come in this many more rows, where it says nothing. A value that few
// rows have would otherwise explain those rows by itself, whatever had first been guessed for their gaps.
constexpr double kSilentRows = 16;
// A drawn value is that of one of this many rows with the nearest predictions.
constexpr ptrdiff_t kNearDonors = 16;

// The same for the same row in other units, or with its columns in another order.
uint64_t hash_known(const double* row, size_t width) {
  uint64_t hash = 0;
  for (size_t j = 0; j < width; ++j) {
    if (!std::isnan(row[j])) hash += mix_bits(std::bit_cast<uint64_t>(std::round(row[j] * 4096) + 0.0));
  }
  return hash;
}

}  // namespace

// Numbers come first, then the commonest values of every category, then blocks that fit whole.
GapModel::GapModel(const Features& features, Array<double> mean, const Array<double>& variances)
    : categories_(features.categories), mean_(std::move(mean)) {
  std::vector<size_t> ranks(mean_.size());
  for (size_t f = 0; f < ranks.size(); ++f)
    ranks[f] = features.column_widths[f] == 1 ? 0 : kMostValues + features.column_widths[f];
  for (const auto [first, count] : categories_) {
    std::vector<size_t> order(count);
    std::ranges::iota(order, first);
    // Rounding must not decide between values that are equally common.
    std::ranges::stable_sort(order, {}, [&](size_t f) { return -std::round(mean_[f] * 1e9); });
    // One value is always left out, since the others determine it.
    for (size_t i = 0; i < count; ++i)
      ranks[order[i]] = i < std::min(kMostValues, count - 1) ? i + 1 : SIZE_MAX;
  }
  for (uint32_t f = 0; f < ranks.size(); ++f) {
    if (ranks[f] != SIZE_MAX && variances[f] > 1e-280) inputs_.push_back(f);
  }
  std::ranges::stable_sort(inputs_, {}, [&](uint32_t f) { return ranks[f]; });
  if (inputs_.size() > kMostInputs) {
    const size_t next = ranks[inputs_[kMostInputs]];
    inputs_.resize(kMostInputs);
    std::erase_if(inputs_, [&](uint32_t f) { return next > kMostValues && ranks[f] == next; });
  }
  std::ranges::sort(inputs_);
}

void GapModel::set_covariance(const Matrix& of_inputs, double count) {
  const size_t size = inputs_.size();
  Array<double> factor(size * (size + 1) / 2);
  Array<double> floors(size);
  for (const auto [first, values] : categories_) {
    for (size_t i = 0; i < size; ++i) {
      if (inputs_[i] >= first && inputs_[i] < first + values)
        floors[i] = kCategoryFactor * kCategoryFactor * std::min(kSilentRows / count, 0.01);
    }
  }
  // The fewer rows for each input, the less of their correlations is real.
  const double ridge = 1e-6 + std::pow(static_cast<double>(size) / count, 2);
  for (size_t i = 0, at = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j)
      factor[at++] = of_inputs[i][j] + (i == j ? ridge * of_inputs[i][i] + floors[i] : 0);
  }
  if (!invert_cholesky_factor(factor.data(), size))
    throw_unsolved("predict missing values: their covariance is not positive definite");
  precision_ = Matrix(size, size);
  for (size_t r = 0; r < size; ++r) {
    const double* row = &factor[r * (r + 1) / 2];
    for (size_t i = 0; i <= r; ++i) kernels::add_scaled(precision_[i], row, row[i], i + 1);
  }
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j < i; ++j) precision_[j][i] = precision_[i][j];
  }
}

GapModel GapModel::of_rows(Context& context, const Features& features, const Matrix& rows,
                           const Array<double>& weights) {
  const size_t width = rows.columns();
  SlotStats stats(width);
  stats.add(rows.data(), rows.rows(), weights.data());
  Array<double> mean(width);
  Array<double> variances(width);
  for (size_t f = 0; f < width; ++f) {
    mean[f] = stats[f].mean;
    variances[f] = stats[f].weight > 0 ? stats[f].squares / stats[f].weight : 0;
  }
  GapModel model(features, std::move(mean), variances);
  const size_t size = model.inputs_.size();
  if (size == 0) return model;
  const double total = sum_of(weights);
  Array<double> scales = weights;
  for (double& scale : scales) scale = std::sqrt(scale / total);
  const auto count = static_cast<double>(rows.rows());
  Matrix covariance(round_up(size, 8), round_up(size, 8));
  for (size_t i = 0; i < size; ++i) covariance[i][i] = variances[model.inputs_[i]];
  Matrix offsets(rows.rows(), size);
  std::vector<bool> has_gaps(size);
  Gaps gaps;
  Panels<double> columns;
  const bool complete = std::ranges::none_of(rows, [](double x) { return std::isnan(x); });
  for (int step = 0; step < (complete ? 1 : kSteps); ++step) {
    if (!complete) model.set_covariance(covariance, count);
    covariance.fill(0);
    Array<double> shift(size);
    for (size_t r = 0; r < rows.rows(); ++r) {
      if (r % 16 == 0) context.poll();
      const double share = weights[r] / total;
      model.predict(rows[r], gaps);
      offsets.set_row(r, gaps.offsets.data());
      kernels::add_scaled(shift.data(), offsets[r], share, size);
      // What is predicted varies less than what it stands for.
      for (size_t i = 0; i < gaps.inputs.size(); ++i) {
        has_gaps[gaps.inputs[i]] = true;
        double* out = covariance[gaps.inputs[i]];
        for (size_t t = i; t < gaps.inputs.size(); ++t) {
          for (size_t j = 0; j <= i; ++j) out[gaps.inputs[j]] += share * gaps.at(t, i) * gaps.at(t, j);
        }
      }
    }
    kernels::pack_columns(offsets.data(), offsets.rows(), size, shift.data(), scales.data(), columns);
    kernels::add_gram(columns.view(), 0, size, covariance.data());
    for (size_t i = 0; i < size; ++i) model.mean_[model.inputs_[i]] += shift[i];
  }
  model.set_covariance(covariance, count);

  model.donors_.resize(complete ? 0 : size);
  for (size_t i = 0; i < model.donors_.size(); ++i) {
    if (!has_gaps[i] || features.column_widths[model.inputs_[i]] == 0) continue;
    context.poll();
    for (size_t r = 0; r < rows.rows(); ++r) {
      const double value = rows[r][model.inputs_[i]] - model.mean_[model.inputs_[i]];
      if (!std::isnan(value))
        model.donors_[i].emplace_back(
            offsets[r][i] - kernels::dot(model.precision_[i], offsets[r], size) / model.precision_[i][i],
            value);
    }
    std::ranges::sort(model.donors_[i]);
  }
  return model;
}

void GapModel::predict(const double* row, Gaps& gaps) const {
  const size_t size = inputs_.size();
  gaps.inputs.clear();
  gaps.offsets.resize(size);
  for (size_t i = 0; i < size; ++i) {
    gaps.offsets[i] = row[inputs_[i]] - mean_[inputs_[i]];
    if (!std::isnan(gaps.offsets[i])) continue;
    gaps.offsets[i] = 0;
    gaps.inputs.push_back(i);
  }
  const size_t count = gaps.inputs.size();
  if (count == 0) return;
  std::vector<double> pulls(2 * count);
  gaps.factor.clear();
  for (size_t i = 0; i < count; ++i) {
    const double* precision = precision_[gaps.inputs[i]];
    pulls[i] = kernels::dot(precision, gaps.offsets.data(), size);
    for (size_t j = 0; j <= i; ++j) gaps.factor.push_back(precision[gaps.inputs[j]]);
  }
  // Only a forged model can fail here.
  if (!invert_cholesky_factor(gaps.factor.data(), count)) return gaps.inputs.clear();
  double* moves = &pulls[count];
  for (size_t i = 0; i < count; ++i) {
    const double* factor = &gaps.factor[i * (i + 1) / 2];
    kernels::add_scaled(moves, factor, -kernels::dot(factor, pulls.data(), i + 1), i + 1);
  }
  for (size_t i = 0; i < count; ++i) gaps.offsets[gaps.inputs[i]] = std::isfinite(moves[i]) ? moves[i] : 0;
}

// Predictive mean matching (Little, 1988), one gap after another, so that each agrees with those drawn before
// it.
void GapModel::draw_numbers(Gaps& gaps, Random& random) const {
  for (size_t i = gaps.inputs.size(); i-- > 0;) {
    const size_t input = gaps.inputs[i];
    const Donors& donors = donors_[input];
    if (donors.empty()) continue;
    // The donors' predictions knew all their other values. This one knows less, and is spread out by as much.
    const double unknown = std::max(std::pow(gaps.at(i, i), 2) - 1 / precision_[input][input], 0.0);
    const double wanted = gaps.offsets[input] + std::sqrt(3 * unknown) * random.symmetric();
    const ptrdiff_t near = std::min(kNearDonors, std::ssize(donors) / 8 + 1);
    const ptrdiff_t nearest =
        std::ranges::lower_bound(donors, wanted, {}, &Donors::value_type::first) - donors.begin();
    const ptrdiff_t first = std::clamp<ptrdiff_t>(nearest - near / 2, 0, std::ssize(donors) - near);
    const double deviations =
        (donors[first + random.below(near)].second - gaps.offsets[input]) / gaps.at(i, i);
    for (size_t j = 0; j <= i; ++j) gaps.offsets[gaps.inputs[j]] += deviations * gaps.at(i, j);
  }
}

// Makes shares of the predicted values. Those that are no inputs divide what is left as they do overall.
void GapModel::share_out(double* values, CategoryRange range) const {
  double predicted = 0;
  double others = 0;
  for (size_t i = 0; i < range.count; ++i) {
    if (std::isnan(values[i])) others += mean_[range.first + i];
    if (!std::isnan(values[i])) predicted += values[i] = std::clamp(values[i], 0.0, kCategoryFactor);
  }
  const double left = others > 0 ? std::max(kCategoryFactor - predicted, 0.0) : 0;
  const double scale = predicted + left > 0 ? kCategoryFactor / (predicted + left) : 0;
  for (size_t i = 0; i < range.count; ++i)
    values[i] = scale * (!std::isnan(values[i]) ? values[i]
                         : others > 0           ? left * mean_[range.first + i] / others
                                                : 0);
}

void GapModel::fill(double* row, Fill fill) const {
  const size_t width = mean_.size();
  Random random(fill == Fill::kDrawn ? hash_known(row, width) : 0);
  std::vector<CategoryRange> open;
  std::ranges::copy_if(categories_, std::back_inserter(open),
                       [&](CategoryRange range) { return std::isnan(row[range.first]); });
  Gaps gaps;
  predict(row, gaps);
  if (fill == Fill::kDrawn && !donors_.empty()) draw_numbers(gaps, random);
  for (const size_t input : gaps.inputs) row[inputs_[input]] = mean_[inputs_[input]] + gaps.offsets[input];
  for (const CategoryRange range : open) {
    const std::span values(row + range.first, range.count);
    share_out(values.data(), range);
    if (fill != Fill::kDrawn) continue;
    double rest = kCategoryFactor * random.uniform();
    for (double& value : values)
      value = std::exchange(rest, rest - value) > 0 && rest <= 0 ? kCategoryFactor : 0;
  }
  for (size_t f = 0; f < width; ++f) {
    if (std::isnan(row[f])) row[f] = mean_[f];
  }
}

void GapModel::write(ByteWriter& out) const {
  out.put_values(mean_);
  out.put_count(inputs_.size());
  out.put_values(inputs_);
  for (size_t i = 0; i < inputs_.size(); ++i) out.put_raw(precision_[i], (i + 1) * sizeof(double));
}

GapModel GapModel::read(ByteReader& in, std::vector<CategoryRange> categories, size_t width) {
  GapModel model;
  model.categories_ = std::move(categories);
  model.mean_ = in.get_numbers(width);
  model.inputs_ = in.get_indexes(in.get_count(0, kMostInputs), width);
  model.precision_ = Matrix(model.inputs_.size(), model.inputs_.size());
  for (size_t i = 0; i < model.inputs_.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) model.precision_[i][j] = model.precision_[j][i] = in.get_number();
  }
  return model;
}

}  // namespace pgu
