#include "linalg/minimize.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "kernels/product.h"

namespace pgu {
namespace {

using Vector = Array<double>;

constexpr size_t kRemembered = 12;
constexpr int kMostHalvings = 12;
constexpr double kLongestMove = 2;
constexpr double kHiddenGain = 1e-6;

struct Change {
  Vector position;
  Vector gradient;
  double curvature;
};

double dot(const Vector& left, const Vector& right) {
  return kernels::dot(left.data(), right.data(), left.size());
}

void add(Vector& target, const Vector& source, double factor) {
  kernels::add_scaled(target.data(), source.data(), factor, target.size());
}

// The gradient times the estimated inverse Hessian. The newest change comes first.
Vector newton_step(const std::deque<Change>& changes, Vector step) {
  Vector factors;
  for (const Change& change : changes) {
    factors.push_back(dot(change.position, step) / change.curvature);
    add(step, change.gradient, -factors.back());
  }
  const double scale =
      changes.empty() ? 1 : changes[0].curvature / dot(changes[0].gradient, changes[0].gradient);
  for (double& value : step) value *= scale;
  for (size_t i = changes.size(); i-- > 0;) {
    add(step, changes[i].position, factors[i] - dot(changes[i].gradient, step) / changes[i].curvature);
  }
  return step;
}

}  // namespace

Minimum minimize(const Objective& objective, Vector& position, double tolerance, size_t steps) {
  Vector gradient(position.size());
  double value = objective(position, gradient);
  std::deque<Change> changes;
  int small_gains = 0;
  for (size_t done = 1; done <= steps; ++done) {
    const Vector step = newton_step(changes, gradient);
    double length = 1;
    for (const double move : step) length = std::min(length, kLongestMove / std::abs(move));
    Change change{position, gradient, 0};
    double next = value;
    for (int halving = 0; halving < kMostHalvings && !(next < value); ++halving, length /= 2) {
      change.position = position;
      add(change.position, step, -length);
      next = objective(change.position, change.gradient);
    }
    if (!(next < value)) {
      // At a minimum, rounding hides the little that the slope promises. Elsewhere the search has failed.
      if (dot(gradient, step) <= std::max(tolerance, kHiddenGain)) return {done, true};
      if (changes.empty()) return {done, false};
      changes.clear();
      continue;
    }
    small_gains = value - next <= tolerance ? small_gains + 1 : 0;
    value = next;
    // Both differences run backward, which leaves their products as they are.
    std::swap(position, change.position);
    std::swap(gradient, change.gradient);
    add(change.position, position, -1);
    add(change.gradient, gradient, -1);
    if (small_gains == 3) return {done, true};
    change.curvature = dot(change.position, change.gradient);
    if (change.curvature > 0) changes.push_front(std::move(change));
    if (changes.size() > kRemembered) changes.pop_back();
  }
  return {steps, false};
}

}  // namespace pgu
