#include <cmath>
#include <numeric>

#include "base/random.h"
#include "fit/linear_components.h"
#include "fit/rank_scores.h"
#include "kernels/contrast.h"
#include "kernels/product.h"
#include "linalg/dense.h"
#include "linalg/symmetric_eigen.h"
#include "methods/all.h"
#include "rows/sampling.h"

namespace pgu {
namespace {

// Sources that can be told apart settle in a few dozen steps, and from there in one or two on all rows.
constexpr size_t kSampleSteps = 200;
constexpr size_t kFullSteps = 4;
// Of 1 - cos: a quarter of a degree.
constexpr double kTolerance = 1e-5;
// A source that turns less than this rests for a few steps. Most soon do.
constexpr double kRestingTurn = kTolerance / 4;
constexpr size_t kStepsOfRest = 8;
// Sources that turn for longer are mostly chasing noise, and go on only within this many products.
constexpr size_t kAmpleSteps = 64;
constexpr double kSampleWork = 3e10;
// The sample grows with the sources, while it fits the margin of the smallest budget.
constexpr size_t kRowsPerSource = 1024;
constexpr size_t kSampleValues = 2000000;

// The same sums as pca_fit's, taken in canonical order.
Moments moments_of(const Dataset& data) {
  const Layout& layout = data.encoding().layout();
  CrossProducts products(data.context(), layout.slots());
  data.reduce(
      {.partial_bytes = 4 * kMiB}, [&] { return RowBatch(layout.slots()); },
      [&](RowBatch& rows, const Tile& tile) {
        const size_t at = rows.size();
        rows.resize(at + tile.count);
        std::copy_n(tile.raw, tile.count * layout.slots(), rows.values[at]);
        std::copy_n(tile.weights, tile.count, &rows.weights[at]);
      },
      [&](RowBatch& rows) {
        layout.apply_log(rows.values);
        products.add(layout, rows);
        if (rows.values.columns() != layout.slots()) rows = RowBatch(layout.slots());
        rows.resize(0);
      });
  return products.moments(data.encoding());
}

// The nearest matrix with orthonormal rows.
Matrix decorrelated(Context& context, const Matrix& rows) {
  const SymmetricEigen eigen(context, multiply(context, rows, transposed(rows)));
  const Matrix vectors = eigen.vectors(rows.rows());
  Matrix scaled = vectors;
  for (size_t c = 0; c < scaled.rows(); ++c) {
    const double factor = 1 / std::sqrt(std::max({eigen.values()[c], 1e-14 * eigen.values()[0], 1e-300}));
    for (size_t j = 0; j < scaled.columns(); ++j) scaled[c][j] *= factor;
  }
  Matrix result = multiply(context, multiply(context, transposed(vectors), scaled), rows);
  // Rounding grows with the spread of the eigenvalues.
  if (eigen.values().back() <= 1e-6 * eigen.values().front()) orthonormalize(context, result);
  return result;
}

class FastIca {
 public:
  FastIca(const Dataset& data, Projection whitening, uint64_t seed)
      : data_(data), whitening_(std::move(whitening)), k_(whitening_.width), rotation_(k_, k_) {
    Random random(seed);
    for (double& value : rotation_) value = random.symmetric();
    rotation_ = decorrelated(data.context(), rotation_);
  }

  const Matrix& rotation() const { return rotation_; }
  size_t steps() const { return steps_; }

  bool run() {
    const size_t rows = std::max(std::min((8 + k_) * kRowsPerSource, kSampleValues / k_), 4 * k_);
    const PointSet sample =
        draw_sample(data_, rows, whitening_, rows < data_.size() ? leverage(rows) : Importance());
    Array<size_t> all(k_);
    std::ranges::iota(all, 0);
    bool converged = false;
    double work = 0;
    for (Array<size_t> turning = all; !converged && steps_ < kSampleSteps;) {
      work += static_cast<double>(sample.points.size() * turning.size());
      const bool moves_all = turning.size() == k_;
      const bool settled = step(&sample, turning);
      converged = settled && moves_all;
      if (steps_ >= kAmpleSteps && work > kSampleWork) break;
      if (settled || turning.size() < 2 || steps_ % kStepsOfRest == 0) turning = all;
    }
    converged &= sample.complete;
    for (size_t done = 0; !sample.complete && !converged && done < kFullSteps; ++done) {
      Array<size_t> turning = all;
      converged = step(nullptr, turning);
    }
    orthonormalize(data_.context(), rotation_);
    return converged;
  }

 private:
  struct Sums {
    Matrix products;  // of each source's tanh with the sources; a last column for the slopes
    Array<double> white;
    Array<double> sources;
    Array<double> tanhs;
    Panels<double> panels;
  };

  // A source may show in only a few rows, such as those with a rare value, and these lie far out once
  // whitened. An even sample would leave many such sources to the few steps on all rows.
  Importance leverage(size_t rows) const {
    constexpr size_t kPilotRows = 2048;
    // Enough to be sure of a place, and little enough that a pilot tells the mean.
    const double most = 4 * static_cast<double>(data_.size()) / static_cast<double>(rows);
    const auto measure = [this, most](const double* points, size_t count, double* out) {
      Array<double> white(count * k_);
      whitening_.apply(points, count, white.data());
      for (size_t i = 0; i < count; ++i)
        out[i] =
            std::min(1 + kernels::dot(&white[i * k_], &white[i * k_], k_) / static_cast<double>(k_), most);
    };
    const PointSet pilot = draw_sample(data_, kPilotRows, {1, whitening_.work_per_row, measure});
    return {kernels::dot(pilot.points.data(), pilot.weights.data(), pilot.size()), whitening_.work_per_row,
            [measure](const Tile& tile, double* out) { measure(tile.points, tile.count, out); }};
  }

  void add_tile(const Panels<double>& directions, const double* white, const Tile& tile, Sums& sums) const {
    const size_t count = directions.points();
    const size_t stride = PanelsView<double>::padded(count);
    sums.sources.resize(std::max(tile.count, count) * stride);
    kernels::dot_products(white, tile.count, k_, directions.view(), sums.sources.data(), stride);
    sums.panels.reshape(count, tile.count);
    sums.tanhs.resize(count * tile.count);
    for (size_t c = 0; c < count; ++c) {
      double* tanhs = &sums.tanhs[c * tile.count];
      for (size_t i = 0; i < tile.count; ++i) tanhs[i] = sums.sources[i * stride + c];
      sums.panels.set_point(c, tanhs);
      sums.products[c][count] += kernels::weighted_tanh(tanhs, tile.weights, tile.count);
    }
    kernels::dot_products(sums.tanhs.data(), count, tile.count, sums.panels.view(), sums.sources.data(),
                          stride);
    for (size_t c = 0; c < count; ++c)
      kernels::add_scaled(sums.products[c], &sums.sources[c * stride], 1, count);
  }

  // The fixed-point step for the sources along `directions`, as a mix of them. On all rows if `sample` is
  // null.
  Matrix next_mix(const Matrix& directions, const PointSet* sample) const {
    const size_t count = directions.rows();
    const Panels<double> panels = Panels<double>::of_rows(directions.data(), count, k_);
    Matrix total(count, count + 1);
    const double work = static_cast<double>(count * (2 * k_ + 2 * count + 40)) +
                        (sample != nullptr ? 0 : whitening_.work_per_row);
    const Pass pass{.work_per_row = work,
                    .partial_bytes = 2 * total.bytes() + kKiB * k_ * sizeof(double),
                    .tile_rows = tile_rows_for(work, 128)};
    const auto make = [&] { return Sums{Matrix(count, count + 1)}; };
    const auto visit = [&](Sums& sums, const Tile& tile) {
      if (sample != nullptr) return add_tile(panels, tile.points, tile, sums);
      sums.white.resize(tile.count * k_);
      whitening_.apply(tile.points, tile.count, sums.white.data());
      add_tile(panels, sums.white.data(), tile, sums);
    };
    const auto merge = [&](Sums& sums) {
      kernels::add_scaled(total.data(), sums.products.data(), 1 / data_.weight(), total.size());
      sums.products.fill(0);
    };
    data_.reduce(pass, make, visit, merge, sample);
    Matrix mix(count, count);
    for (size_t c = 0; c < count; ++c) {
      mix.set_row(c, total[c]);
      mix[c][c] -= total[c][count];
    }
    return decorrelated(data_.context(), mix);
  }

  // Turns these sources among themselves, and removes from the list those that may rest. True if none has
  // turned by more than the tolerance.
  bool step(const PointSet* sample, Array<size_t>& sources) {
    data_.context().set_phase("separating sources");
    const size_t count = sources.size();
    Matrix directions(0, k_);
    for (const size_t source : sources) directions.append(rotation_[source]);
    const Matrix mix = next_mix(directions, sample);
    // Points with no preferred direction can leave a source with no step to take.
    for (size_t c = 0; c < count; ++c) {
      if (kernels::dot(mix[c], mix[c], count) == 0) return true;
    }
    directions = multiply(data_.context(), mix, directions);
    Array<size_t> turning;
    double most = 0;
    for (size_t c = 0; c < count; ++c) {
      rotation_.set_row(sources[c], directions[c]);
      const double turn = 1 - std::abs(mix[c][c]);
      if (turn > kRestingTurn) turning.push_back(sources[c]);
      most = std::max(most, turn);
    }

    sources = std::move(turning);
    ++steps_;
    return most <= kTolerance;
  }

  const Dataset& data_;
  Projection whitening_;
  size_t k_;
  Matrix rotation_;
  size_t steps_ = 0;
};

// Symmetric FastICA with the log cosh contrast (Hyvärinen, 1999): on a sample, then a few steps on all rows.
Model fit_ica(const Dataset& data, AppliedOptions& options) {
  Context& context = data.context();
  StreamedRows rows{context, data.encoding(), moments_of(data), data.count()};
  const LinearMap::Parameters axes = principal_components(rows, options->n, 1);
  const size_t k = axes.loadings.rows();
  const size_t width = data.width();
  Matrix unmixing(k, width);
  Matrix loadings(k, width);
  for (size_t c = 0; c < k; ++c) {
    const double deviation = std::sqrt(axes.variances[c] / sample_correction(data.count()));
    kernels::add_scaled(unmixing[c], axes.loadings[c], 1 / deviation, width);
    kernels::add_scaled(loadings[c], axes.loadings[c], deviation, width);
  }

  size_t steps = 0;
  bool converged = true;
  if (k > 1) {
    const Panels<double> to_white = Panels<double>::of_rows(unmixing.data(), k, width);
    const auto whiten = [&](const double* points, size_t count, double* out) {
      const size_t stride = PanelsView<double>::padded(k);
      Array<double> offsets(count * (width + stride));
      for (size_t i = 0; i < count; ++i) {
        for (size_t j = 0; j < width; ++j) offsets[i * width + j] = points[i * width + j] - axes.mean[j];
      }
      double* white = &offsets[count * width];
      kernels::dot_products(offsets.data(), count, width, to_white.view(), white, stride);
      for (size_t i = 0; i < count; ++i) std::copy_n(white + i * stride, k, out + i * k);
    };
    FastIca ica(data, {k, static_cast<double>(2 * k * width), whiten}, options->seed);
    converged = ica.run();
    steps = ica.steps();
    unmixing = multiply(context, ica.rotation(), unmixing);
    loadings = multiply(context, ica.rotation(), loadings);
  }
  Model model(data.encoding(), std::make_unique<LinearMap>(
                                   arrange_components(axes.mean, loadings, unmixing, axes.total_variance)));
  model.ranks = rank_scores(data, *model.offers<Anomalies>(), {}, static_cast<double>(2 * k * width));
  model.facts = {{"variance_kept", variance_kept(axes)}, {"iterations", steps}, {"converged", converged}};
  return model;
}

}  // namespace

const Method ica_fit{
    .name = "ica",
    .function = "ica_fit",
    .n = SecondArgument::count("number of sources"),
    .work = fit_ica,
    .check = check_covariance_width,
    .linear = true,
    .unconverged = {"the sources kept turning",
                    "Sources that are nearly Gaussian cannot be told apart. Ask for fewer, or use pca_fit."}};

}  // namespace pgu
