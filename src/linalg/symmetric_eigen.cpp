#include "linalg/symmetric_eigen.h"

#include <Eigen/Eigenvalues>

#include "base/error.h"
#include "base/random.h"
#include "kernels/product.h"
#include "linalg/lanczos.h"

namespace pgu {
namespace {

constexpr size_t kLargestSmall = 48;
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

void require_solved(Eigen::ComputationInfo info) {
  if (info != Eigen::Success) throw_unsolved("find the eigenvalues: the iteration did not settle");
}

void normalize(double* vector, size_t size) {
  const double inverse = 1 / std::sqrt(kernels::dot(vector, vector, size));
  for (size_t j = 0; j < size; ++j) vector[j] *= inverse;
}

void multiply_symmetric(const Matrix& lower, const double* in, double* out) {
  for (size_t i = 0; i < lower.rows(); ++i) {
    out[i] = kernels::dot(lower[i], in, i + 1);
    kernels::add_scaled(out, lower[i], in[i], i);
  }
}

bool same_directions(const Matrix& left, const Matrix& right) {
  constexpr double kTolerance = 1e-10;
  const size_t size = left.columns();
  for (size_t c = 0; c < left.rows(); ++c) {
    Array<double> gap(left[c], left[c] + size);
    kernels::add_scaled(gap.data(), right[c], -std::copysign(1.0, kernels::dot(left[c], right[c], size)),
                        size);
    if (!(kernels::dot(gap.data(), gap.data(), size) <= kTolerance * kTolerance)) return false;
  }
  return true;
}

// Gaussian elimination, with row swaps, of a tridiagonal matrix less a shift.
class ShiftedSolver {
 public:
  ShiftedSolver(const Array<double>& diagonal, const Array<double>& beside, double shift, double least_pivot)
      : rows_(diagonal.size()) {
    const auto guarded = [&](double pivot) {
      return std::abs(pivot) < least_pivot ? std::copysign(least_pivot, pivot) : pivot;
    };
    double pivot = diagonal[0] - shift;
    double next = beside[0];
    for (size_t i = 0; i + 1 < rows_.size(); ++i) {
      const double below[3] = {beside[i], diagonal[i + 1] - shift, beside[i + 1]};
      Row& row = rows_[i];
      if (std::abs(below[0]) > std::max(std::abs(pivot), least_pivot)) {
        row = {1 / below[0], below[1], below[2], pivot / below[0], true};
        pivot = next - row.multiplier * below[1];
        next = -row.multiplier * below[2];
      } else {
        row = {1 / guarded(pivot), next, 0, below[0] / guarded(pivot), false};
        pivot = below[1] - row.multiplier * next;
        next = below[2];
      }
    }
    rows_.back() = {1 / guarded(pivot), 0, 0, 0, false};
  }

  void solve(double* x) const {
    const size_t size = rows_.size();
    for (size_t i = 0; i + 1 < size; ++i) {
      if (rows_[i].swapped) std::swap(x[i], x[i + 1]);
      x[i + 1] -= rows_[i].multiplier * x[i];
    }
    double after[2] = {0, 0};
    for (size_t i = size; i-- > 0;) {
      x[i] = (x[i] - rows_[i].first * after[0] - rows_[i].second * after[1]) * rows_[i].inverse_pivot;
      if (std::abs(x[i]) > 1e100) {
        for (size_t j = 0; j < size; ++j) x[j] *= 1e-100;
        after[0] *= 1e-100;
      }
      after[1] = std::exchange(after[0], x[i]);
    }
  }

 private:
  struct Row {
    double inverse_pivot;
    double first;
    double second;
    double multiplier;
    bool swapped;
  };
  std::vector<Row> rows_;
};

}  // namespace

SymmetricEigen::SymmetricEigen(Context& context, Matrix matrix, size_t wanted)
    : context_(context), matrix_(std::move(matrix)) {
  double largest = 0;
  for (size_t i = 0; i < size(); ++i) {
    for (size_t j = 0; j <= i; ++j) largest = std::max(largest, std::abs(require_finite(matrix_[i][j])));
  }
  if (largest > 1e-300) scale_ = std::ldexp(1.0, std::ilogb(largest));
  for (size_t i = 0; i < size(); ++i) {
    for (size_t j = 0; j <= i; ++j) matrix_[i][j] *= 1 / scale_;
  }
  if (size() == 0) return;
  if (size() <= kLargestSmall) {
    solve_small();
    return;
  }
  if (largest > 0 && solve_leading(wanted)) return;
  reduce();
  const auto side = static_cast<Eigen::Index>(size());
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(Eigen::Map<Eigen::VectorXd>(diagonal_.data(), side),
                                Eigen::Map<Eigen::VectorXd>(beside_.data(), side - 1),
                                Eigen::EigenvaluesOnly);
  require_solved(solver.info());
  for (Eigen::Index i = side; i-- > 0;) values_.push_back(solver.eigenvalues()[i] * scale_);
}

void SymmetricEigen::solve_small() {
  const auto side = static_cast<Eigen::Index>(size());
  Eigen::Map<RowMajor> rows(matrix_.data(), side, side);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver{Eigen::MatrixXd(rows)};
  require_solved(solver.info());
  for (Eigen::Index i = 0; i < side; ++i) {
    values_.push_back(solver.eigenvalues()[side - 1 - i] * scale_);
    rows.row(i) = solver.eigenvectors().col(side - 1 - i).transpose();
  }
}

// A repeated eigenvalue, of which Lanczos iteration may miss a copy, gives each start another vector. So two
// runs that agree have missed nothing.
bool SymmetricEigen::solve_leading(size_t count) {
  LanczosPlan plan{.size = size(), .count = count, .seed = 0, .restarts = 0, .tolerance = 1e-13};
  // A short basis needs many restarts among close eigenvalues, and a dense product costs far more than a long
  // one.
  plan.least_basis = std::min<size_t>(size() / 16, 48);
  if (count == 0 || count > LanczosPlan::kMostCount || 6 * plan.basis() > size()) return false;
  // A run gives up after about half the work of the reduction.
  plan.restarts = size() / 3 / (plan.basis() - count);
  context_.set_phase("finding components");
  const Reservation memory = context_.reserve(2 * plan.bytes(), "the components");
  std::array<std::optional<Eigenpairs>, 2> runs;
  context_.parallel_for(runs.size(), static_cast<double>(4 * plan.basis() * matrix_.size()),
                        [&](size_t run, size_t) {
                          LanczosPlan own = plan;
                          own.seed = run;
                          runs[run] = run_lanczos(own, [&](const double* in, double* out) {
                            context_.poll();
                            multiply_symmetric(matrix_, in, out);
                          });
                        });
  auto& [first, second] = runs;
  if (!first || !second || !same_directions(first->vectors, second->vectors)) return false;
  for (const double value : first->values) values_.push_back(value * scale_);
  matrix_ = std::move(first->vectors);
  return true;
}

// Householder reflections I - u u', from the last row up. Each sweep applies the update that the reflection
// before it has left pending, and multiplies by the new one, so that the matrix is read once per step.
void SymmetricEigen::reduce() {
  const size_t n = size();
  diagonal_.resize(n);
  beside_.resize(n);
  Array<double> v(n);
  Array<double> w(n);
  Array<double> product(n);
  for (size_t i = n; i-- > 0;) {
    context_.set_phase("finding components",
                       1 - std::pow(static_cast<double>(i) / static_cast<double>(n), 3));
    double* u = matrix_[i];
    for (size_t j = 0; j <= i; ++j) u[j] -= v[i] * w[j] + w[i] * v[j];
    diagonal_[i] = u[i];
    if (i == 0) break;
    const double norm = std::sqrt(kernels::dot(u, u, i));
    if (norm < 1e-100) {
      std::fill_n(u, i, 0.0);
    } else {
      beside_[i - 1] = -std::copysign(norm, u[i - 1]);
      const double factor = 1 / std::sqrt(norm * (norm + std::abs(u[i - 1])));
      u[i - 1] -= beside_[i - 1];
      for (size_t j = 0; j < i; ++j) u[j] *= factor;
    }
    for (size_t r = 0; r < i; ++r) {
      double* row = matrix_[r];
      row[r] -= 2 * v[r] * w[r];
      product[r] = kernels::reflect_row(row, r, v.data(), w.data(), v[r], w[r], u, u[r], product.data()) +
                   row[r] * u[r];
    }
    const double half = kernels::dot(u, product.data(), i) / 2;
    for (size_t j = 0; j < i; ++j) {
      v[j] = u[j];
      w[j] = product[j] - half * u[j];
    }
  }
}

void SymmetricEigen::find_tridiagonal_vectors(Matrix& vectors) const {
  constexpr int kIterations = 3;
  const size_t n = size();
  const double norm = std::max({std::abs(values_.front()) / scale_, std::abs(values_.back()) / scale_, 1.0});
  Random random(n);
  double shift = std::numeric_limits<double>::infinity();
  for (size_t c = 0, first_close = 0; c < vectors.rows(); ++c) {
    context_.poll();
    // Equal eigenvalues need shifts of their own, and close ones give vectors that must be made orthogonal.
    shift = std::min(values_[c] / scale_, shift - 4 * kEpsilon * std::abs(values_[c]) / scale_);
    while ((values_[first_close] - values_[c]) / scale_ > 1e-4 * norm) ++first_close;
    const ShiftedSolver solver(diagonal_, beside_, shift, kEpsilon * norm);
    double* x = vectors[c];
    for (size_t j = 0; j < n; ++j) x[j] = random.symmetric();
    for (int iteration = 0; iteration <= kIterations; ++iteration) {
      if (iteration < kIterations) solver.solve(x);
      for (size_t other = first_close; other < c; ++other)
        kernels::add_scaled(x, vectors[other], -kernels::dot(x, vectors[other], n), n);
      normalize(x, n);
    }
  }
}

Matrix SymmetricEigen::vectors(size_t count) const {
  Matrix vectors(count, size());
  if (diagonal_.empty()) {
    std::copy_n(matrix_.data(), vectors.size(), vectors.data());
    return vectors;
  }
  find_tridiagonal_vectors(vectors);
  constexpr size_t kTaskVectors = 8;
  context_.parallel_for(
      divide_up(count, kTaskVectors), 2.0 * static_cast<double>(count * matrix_.size()),
      [&](size_t task, size_t) {
        for (size_t i = 1; i < size(); ++i) {
          for (size_t c = task * kTaskVectors; c < std::min((task + 1) * kTaskVectors, count); ++c) {
            kernels::add_scaled(vectors[c], matrix_[i], -kernels::dot(vectors[c], matrix_[i], i), i);
          }
        }
      });
  return vectors;
}

}  // namespace pgu
