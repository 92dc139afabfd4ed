#include "model/mixture.h"

#include <numbers>
#include <numeric>

#include "base/error.h"
#include "kernels/gaussian.h"
#include "kernels/members.h"
#include "kernels/product.h"

namespace pgu {
namespace {

// The terms of this many components are added at once.
constexpr size_t kTogether = 4;

size_t triangle_start(size_t row) { return row * (row + 1) / 2; }

// The position of a category's value among its coordinates, or range.count if the fit never saw it or it is a
// gap.
size_t value_in(const double* point, CategoryRange range) {
  const double* first = point + range.first;
  return static_cast<size_t>(std::find(first, first + range.count, kCategoryFactor) - first);
}

}  // namespace

Array<size_t> gaussian_coordinates(const Encoding& encoding) {
  Array<size_t> coordinates;
  for (size_t f = 0; f < encoding.features().size(); ++f) {
    if (!encoding.features()[f].is_category && encoding.features()[f].factor > 0) coordinates.push_back(f);
  }
  return coordinates;
}

size_t Mixture::whitening_size(Covariance covariance, size_t gaussians) {
  return is_diagonal(covariance) ? gaussians : triangle_start(gaussians);
}

Mixture::Mixture(const Encoding& encoding, Parameters parameters)
    : parameters_(std::move(parameters)),
      gaussians_(gaussian_coordinates(encoding)),
      categories_(encoding.category_ranges()),
      gaussian_means_(k(), gaussians_.size()),
      log_scales_(k()),
      category_at_(categories_.empty() ? 0 : encoding.width(), static_cast<uint32_t>(categories_.size())),
      log_chances_(categories_.empty() ? 0 : encoding.width() + 1, round_up(k(), kTogether)) {
  for (uint32_t c = 0; c < categories_.size(); ++c)
    std::fill_n(category_at_.data() + categories_[c].first, categories_[c].count, c);
  const double smoothing = parameters_.smoothing;
  for (size_t c = 0; c < k(); ++c) {
    log_scales_[c] = std::log(parameters_.weights[c]);
    for (size_t i = 0; i < gaussians_.size(); ++i) {
      gaussian_means_[c][i] = parameters_.means[c][gaussians_[i]];
      log_scales_[c] += std::log(whitening_diagonal(c, i) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2));
    }
    // The scale holds the chance of an unseen value, and the table what a seen one adds to that.
    for (const CategoryRange range : categories_) {
      const double unseen = smoothing / static_cast<double>(range.count + 1);
      log_scales_[c] += std::log(unseen);
      for (size_t f = range.first; f < range.first + range.count; ++f) {
        const double chance = std::clamp(parameters_.means[c][f] / kCategoryFactor, 0.0, 1.0);
        log_chances_[f][c] = std::log1p((1 - smoothing) * chance / unseen);
      }
    }
  }
}

double Mixture::whitening_diagonal(size_t label, size_t i) const {
  return whitening(label)[is_diagonal(parameters_.covariance) ? i : triangle_start(i) + i];
}

const BodyKind kMixtureKind(Mixture::kTag, Mixture::read);

std::unique_ptr<Body> Mixture::read(ByteReader& in, const Encoding& encoding, const Poll& poll) {
  require_intact(encoding.layout().metric() == Metric::kEuclidean, "a mixture has a metric");
  Parameters parameters;
  parameters.covariance = in.get_enum(Covariance::kSpherical);
  const size_t k = in.get_count(1, kMaxClusters);
  parameters.smoothing = in.get_number();
  require_intact(parameters.smoothing > 0 && parameters.smoothing < 1, "a chance is out of range");
  parameters.weights = in.get_numbers(k);
  for (const double weight : parameters.weights)
    require_intact(weight > 0 && weight <= 1, "a weight is out of range");
  parameters.means = in.get_matrix(k, encoding.width());
  const size_t gaussians = gaussian_coordinates(encoding).size();
  parameters.whitening = in.get_matrix(parameters.covariance == Covariance::kTied ? 1 : k,
                                       whitening_size(parameters.covariance, gaussians));
  poll();
  auto mixture = std::make_unique<Mixture>(encoding, std::move(parameters));
  for (const double scale : mixture->log_scales_)
    require_intact(std::isfinite(scale), "a covariance is not positive");
  mixture->lay_across_lanes();
  return mixture;
}

void Mixture::lay_across_lanes() {
  constexpr size_t kMostValues = 262144;
  const size_t depth = gaussians_.size();
  Array<double> entries(1 + depth + parameters_.whitening.columns());
  if (k() == 1 || PanelsView<double>::padded(k()) * entries.size() > kMostValues) return;
  across_lanes_.reshape(k(), entries.size());
  for (size_t c = 0; c < k(); ++c) {
    entries[0] = log_scales_[c];
    std::copy_n(whitening(c), parameters_.whitening.columns(),
                std::copy_n(gaussian_means_[c], depth, entries.data() + 1));
    across_lanes_.set_point(c, entries.data());
  }
}

void Mixture::write(ByteWriter& out) const {
  out.put(parameters_.covariance);
  out.put_count(k());
  out.put(parameters_.smoothing);
  out.put_values(parameters_.weights);
  out.put_values(parameters_.means);
  out.put_values(parameters_.whitening);
}

double Mixture::work_per_row() const {
  return static_cast<double>(k() * (2 * parameters_.whitening.columns() + 40));
}

void Mixture::gaussian_terms(const double* points, size_t count, size_t stride, Scratch& scratch) const {
  using View = PanelsView<double>;
  const size_t width = centers().columns();
  const size_t depth = gaussians_.size();
  const bool diagonal = is_diagonal(parameters_.covariance);
  scratch.work.resize(depth * (View::kStep + 1));
  if (stride == 1 && across_lanes_.points() > 0) {
    double* point = scratch.work.data() + depth * View::kStep;
    for (size_t j = 0; j < depth; ++j) point[j] = points[gaussians_[j]];
    return kernels::point_log_densities(point, depth, across_lanes_.view(), diagonal, scratch.values.data(),
                                        scratch.work.data());
  }
  scratch.panels.reshape(count, depth);
  for (size_t i = 0; i < count; ++i) {
    double* out = scratch.panels.point(i);
    for (size_t j = 0; j < depth; ++j) out[j * View::kWidth] = points[i * width + gaussians_[j]];
  }
  for (size_t c = 0; c < k(); ++c) {
    const kernels::Gaussian gaussian{gaussian_means_[c], whitening(c), diagonal, log_scales_[c]};
    kernels::gaussian_log_densities(scratch.panels.view(), gaussian, &scratch.values[c * stride],
                                    scratch.work.data());
  }
}

void Mixture::find_category_values(const double* points, size_t count, Scratch& scratch) const {
  const size_t width = centers().columns();
  const size_t categories = categories_.size();
  // What lies past the values is for one row's positions.
  scratch.indexes.assign(count * categories + width + 8, static_cast<uint32_t>(width));
  uint32_t* values = scratch.indexes.data();
  uint32_t* positions = values + count * categories;
  for (size_t i = 0; i < count; ++i, points += width, values += categories) {
    for (const uint32_t position :
         std::span(positions, kernels::find_all(points, width, kCategoryFactor, positions))) {
      if (category_at_[position] < categories) values[category_at_[position]] = position;
    }
  }
}

void Mixture::add_category_terms(size_t count, size_t stride, Scratch& scratch) const {
  for (size_t first = 0; first < k(); first += kTogether) {
    double* terms = &scratch.values[first * stride];
    for (size_t i = 0; i < count; ++i) {
      std::array<double, kTogether> sums{};
      for (size_t c = 0; c < kTogether; ++c) sums[c] = terms[c * stride + i];
      for (const uint32_t value :
           std::span(scratch.indexes).subspan(i * categories_.size(), categories_.size())) {
        for (size_t c = 0; c < kTogether; ++c) sums[c] += log_chances_[value][first + c];
      }
      for (size_t c = 0; c < kTogether; ++c) terms[c * stride + i] = sums[c];
    }
  }
}

void Mixture::log_terms(const double* points, size_t count, size_t stride, Scratch& scratch) const {
  scratch.values.resize(std::max(round_up(k() + 1, kTogether) * stride, PanelsView<double>::padded(k())));
  gaussian_terms(points, count, stride, scratch);
  if (categories_.empty()) return;
  find_category_values(points, count, scratch);
  add_category_terms(count, stride, scratch);
}

size_t Mixture::log_terms(const double* points, size_t count, Scratch& scratch) const {
  const size_t stride = count == 1 ? 1 : PanelsView<double>::padded(count);
  log_terms(points, count, stride, scratch);
  return stride;
}

double Mixture::mean_log_term(size_t label, const double* mean, const double* covariance,
                              const Poll& poll) const {
  const size_t depth = gaussians_.size();
  Array<double> offsets(depth);
  for (size_t i = 0; i < depth; ++i) offsets[i] = mean[gaussians_[i]] - gaussian_means_[label][i];
  double squares = 0;
  for (size_t i = 0; i < depth; ++i) {
    if (is_diagonal(parameters_.covariance)) {
      squares += (offsets[i] * offsets[i] + covariance[i]) * whitening(label)[i] * whitening(label)[i];
      continue;
    }
    if (i % 16 == 15) poll();
    const double* row = whitening(label) + triangle_start(i);
    squares += std::pow(kernels::dot(row, offsets.data(), i + 1), 2);
    for (size_t j = 0; j <= i; ++j) {
      const double* products = covariance + triangle_start(j);
      squares += row[j] * (2 * kernels::dot(products, row, j) + products[j] * row[j]);
    }
  }
  double term = log_scales_[label] - squares / 2;
  for (size_t f = 0; f < category_at_.size(); ++f) term += mean[f] / kCategoryFactor * log_chances_[f][label];
  return term;
}

Mixture::Shares Mixture::normalize(size_t count, size_t stride, Scratch& scratch) const {
  double* log_densities = scratch.values.data() + k() * stride;
  kernels::normalize_logs(scratch.values.data(), k(), count, stride, log_densities);
  return {std::mdspan<const double, std::dextents<size_t, 2>>(scratch.values.data(), k(), stride),
          log_densities};
}

Mixture::Shares Mixture::shares(const double* points, size_t count, Scratch& scratch) const {
  return normalize(count, log_terms(points, count, scratch), scratch);
}

void Mixture::assign(const double* points, size_t count, uint32_t* labels, double* losses,
                     Scratch& scratch) const {
  const size_t stride = log_terms(points, count, scratch);
  kernels::largest_terms(scratch.values.data(), k(), count, stride, labels);
  if (losses == nullptr) return;
  const Shares shares = normalize(count, stride, scratch);
  for (size_t i = 0; i < count; ++i) losses[i] = -shares.log_densities[i];
}

uint32_t Mixture::assign_one(const double* point, Scratch& scratch) const {
  const uint32_t label = Clustering::assign_one(point, scratch);
  require_finite(scratch.values[label]);
  return label;
}

void Mixture::anomaly_scores(const Encoding& encoding, const double* points, size_t count,
                             const std::vector<bool>& normal, double* scores, Scratch& scratch) const {
  const size_t stride = log_terms(points, count, scratch);
  for (size_t c = 0; c < k(); ++c) {
    if (!normal[c])
      std::fill_n(scratch.values.data() + c * stride, stride, -std::numeric_limits<double>::infinity());
  }
  const Shares shares = normalize(count, stride, scratch);
  for (size_t i = 0; i < count; ++i) {
    scores[i] = -shares.log_densities[i] - encoding.log_jacobian(points + i * centers().columns());
  }
}

// A coordinate's cost is its part of the quadratic form, offset * (precision * offset), and of the
// determinant.
double Mixture::coordinate_costs(const double* point, uint32_t label, double* costs) const {
  const size_t depth = gaussians_.size();
  std::fill_n(costs, centers().columns(), 0.0);
  Array<double> offsets(depth);
  Array<double> pulls(depth);
  for (size_t i = 0; i < depth; ++i) offsets[i] = point[gaussians_[i]] - gaussian_means_[label][i];
  for (size_t i = 0; i < depth; ++i) {
    if (is_diagonal(parameters_.covariance)) {
      pulls[i] = offsets[i] * whitening(label)[i] * whitening(label)[i];
    } else {
      const double* row = whitening(label) + triangle_start(i);
      kernels::add_scaled(pulls.data(), row, kernels::dot(row, offsets.data(), i + 1), i + 1);
    }
  }
  for (size_t i = 0; i < depth; ++i)
    costs[gaussians_[i]] = offsets[i] * pulls[i] / 2 - std::log(whitening_diagonal(label, i));
  for (const CategoryRange range : categories_) {
    const size_t value = value_in(point, range);
    if (value < range.count) costs[range.first + value] = -log_chances_[range.first + value][label];
  }
  return std::accumulate(costs, costs + centers().columns(), -std::log(parameters_.weights[label]));
}

Matrix Mixture::feature_covariance(const Encoding& encoding, uint32_t label, const Poll& poll) const {
  const size_t width = encoding.width();
  const size_t depth = gaussians_.size();
  require_covariance_width(width, "Use cluster_centers and cluster_profile for so wide a model.");
  // The inverse of the whitening matrix is the covariance's Cholesky factor.
  const bool diagonal = is_diagonal(parameters_.covariance);
  Array<double> factor(parameters_.whitening.columns());
  for (size_t i = 0; i < depth; ++i) {
    poll();
    const double inverse = 1 / whitening_diagonal(label, i);
    double* row = &factor[diagonal ? i : triangle_start(i)];
    for (size_t j = 0; j < i && !diagonal; ++j) {
      kernels::add_scaled(row, &factor[triangle_start(j)], -inverse * whitening(label)[triangle_start(i) + j],
                          j + 1);
    }
    row[diagonal ? 0 : i] = inverse;
  }
  // Under `log` or a bend, the slope at the mean carries the covariance back.
  const double* mean = centers()[label];
  Array<double> slopes(depth);
  for (size_t i = 0; i < depth; ++i) {
    const Encoding::Feature& feature = encoding.features()[gaussians_[i]];
    slopes[i] = std::exp(feature.log_stretch(mean[gaussians_[i]])) / feature.factor;
  }
  Matrix covariance(width, width);
  for (size_t i = 0; i < depth; ++i) {
    poll();
    for (size_t j = diagonal ? i : 0; j <= i; ++j) {
      const double product =
          diagonal ? factor[i] * factor[i]
                   : kernels::dot(&factor[triangle_start(i)], &factor[triangle_start(j)], j + 1);
      covariance[gaussians_[i]][gaussians_[j]] = covariance[gaussians_[j]][gaussians_[i]] =
          product * slopes[i] * slopes[j];
    }
  }
  for (const CategoryRange range : categories_) {
    for (size_t i = range.first; i < range.first + range.count; ++i) {
      for (size_t j = range.first; j < range.first + range.count; ++j) {
        covariance[i][j] = mean[i] / kCategoryFactor * ((i == j ? 1 : 0) - mean[j] / kCategoryFactor);
      }
    }
  }
  return covariance;
}

}  // namespace pgu
