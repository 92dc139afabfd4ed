#include "methods/kmeans/lloyd.h"

#include <cstring>
#include <numeric>

#include "methods/kmeans/tuning.h"

namespace pgu {

template <class T>
Lloyd<T>::Lloyd(const SearchSpace<T>& space, size_t rows, MatrixOf<T> centers)
    : space_(space),
      rows_(rows),
      sums_(0, space.width() + 1),
      proposed_(PanelsView<T>::padded(rows)),
      nearest_(proposed_.size()),
      second_(proposed_.size()) {
  reset(std::move(centers));
}

template <class T>
void Lloyd<T>::reset(MatrixOf<T> centers) {
  centers_ = std::move(centers);
  sums_.resize_rows(k());
  sums_.fill(0);
  members_.assign(k(), 0);
  labels_.assign(rows_, kUnassigned);
}

template <class T>
void Lloyd<T>::add_center(const T* center) {
  centers_.append(center);
  sums_.resize_rows(k());
  members_.push_back(0);
}

template <class T>
void Lloyd<T>::remove_centers(const std::vector<bool>& doomed) {
  Array<uint32_t> new_labels(k(), kUnassigned);
  uint32_t kept = 0;
  for (size_t c = 0; c < k(); ++c) {
    if (doomed[c]) continue;
    if (kept != c) {
      centers_.set_row(kept, centers_[c]);
      sums_.set_row(kept, sums_[c]);
      members_[kept] = members_[c];
    }
    new_labels[c] = kept++;
  }
  centers_.resize_rows(kept);
  sums_.resize_rows(kept);
  members_.resize(kept);
  for (uint32_t& label : labels_) label = label == kUnassigned ? kUnassigned : new_labels[label];
}

template <class T>
void Lloyd<T>::transfer(size_t row, uint32_t to) {
  const size_t width = space_.width();
  const T* point = space_.points().point(row);
  const auto add = [&](uint32_t center, double weight) {
    double* sums = sums_[center];
    for (size_t j = 0; j < width; ++j) sums[j] += weight * point[j * Panels<T>::kWidth];
    sums[width] += weight;
  };
  const uint32_t from = std::exchange(labels_[row], to);
  add(to, space_.weights()[row]);
  ++members_[to];
  if (from == kUnassigned) return;
  add(from, -space_.weights()[row]);
  if (--members_[from] == 0) std::fill_n(sums_[from], width + 1, 0.0);
}

template <class T>
void Lloyd<T>::make_table() {
  table_.reset();
  if (space_.width() >= kLeastTableWidth &&
      rows_ * k() * sizeof(T) <= std::min(kMostTableBytes, space_.context().pool().available() / 4))
    table_.emplace(rows_, space_.width(), k());
}

template <class T>
double Lloyd<T>::assign() {
  constexpr size_t kStep = PanelsView<T>::kStep;
  const size_t row_work = k() * (space_.width() + 4);
  const size_t task_rows = round_up(std::min<size_t>(500000 / row_work + 1, 2048), kStep);
  task_errors_.resize(divide_up(rows_, task_rows));
  if (table_ && table_->most_centers() < k()) make_table();
  const auto kept = table_ ? table_->follow(centers_) : kernels::KeptDistances<T>();
  space_.context().parallel_for(
      task_errors_.size(), static_cast<double>(rows_ * row_work), [&](size_t task, size_t) {
        const size_t first = task * task_rows;
        const auto find = [&](const auto&... centers) {
          return kernels::nearest_two(space_.points().slice(first, std::min(task_rows, rows_ - first)),
                                      space_.weights() + first, centers..., &proposed_[first],
                                      &nearest_[first], &second_[first]);
        };
        task_errors_[task] = table_ ? find(kept.from_point(first)) : find(centers_.data(), k());
      });
  constexpr size_t kGroup = 8;
  for (size_t first = 0; first < rows_; first += kGroup) {
    if (first + kGroup <= rows_ &&
        std::memcmp(&labels_[first], &proposed_[first], kGroup * sizeof(uint32_t)) == 0)
      continue;
    for (size_t i = first; i < std::min(first + kGroup, rows_); ++i) {
      if (labels_[i] != proposed_[i]) transfer(i, proposed_[i]);
    }
  }
  ++passes_;
  return sum_of(task_errors_);
}

// Returns what the move gains.
template <class T>
double Lloyd<T>::move_to_mean(size_t center) {
  // Rounding in the running sums can leave a very light cluster without weight.
  if (!(weight(center) > 0)) return 0;
  const double inverse = 1 / weight(center);
  T* position = centers_[center];
  double shift = 0;
  for (size_t j = 0; j < space_.width(); ++j) {
    const auto mean = static_cast<T>(std::clamp(sums_[center][j] * inverse, -1e15, 1e15));
    shift += static_cast<double>(mean - position[j]) * (mean - position[j]);
    position[j] = mean;
  }
  return shift * weight(center);
}

template <class T>
bool Lloyd<T>::restart_empty_centers() {
  const auto empty = static_cast<size_t>(std::ranges::count(members_, 0));
  if (empty == 0) return false;
  const auto cost = [&](uint32_t row) {
    return members_[labels_[row]] > 1 ? space_.weights()[row] * nearest_[row] : 0;
  };
  Array<uint32_t> worst(rows_);
  std::ranges::iota(worst, 0);
  const auto end = worst.begin() + static_cast<ptrdiff_t>(std::min(empty, rows_));
  std::partial_sort(worst.begin(), end, worst.end(),
                    [&](uint32_t a, uint32_t b) { return std::pair(cost(a), b) > std::pair(cost(b), a); });
  auto next = worst.begin();
  for (size_t c = 0; c < k() && next != end && cost(*next) > 0; ++c) {
    if (members_[c] == 0) space_.copy_point(*next++, centers_[c]);
  }
  return next != worst.begin();
}

template <class T>
bool Lloyd<T>::run(double tolerance, size_t steps) {
  for (; steps > 0; --steps) {
    const double before = assign();
    double gain = 0;
    size_t still = 0;
    for (size_t c = 0; c < k(); ++c) {
      const double gained = move_to_mean(c);
      gain += gained;
      still += gained == 0 ? 1 : 0;
    }
    if (!table_ && still >= std::max(k() / 2, kLeastStillCenters)) make_table();
    error_ = std::max(before - gain, 0.0);
    if (!restart_empty_centers() && gain <= tolerance * before) return true;
  }
  return false;
}

template <class T>
bool Lloyd<T>::move_single_rows() {
  double lightest = weight(0);
  for (size_t c = 1; c < k(); ++c) lightest = std::min(lightest, weight(c));
  Array<T> point(space_.width());
  const auto distance_to = [&](size_t center) {
    return squared_gap(point.data(), centers_[center], point.size());
  };
  bool moved = false;
  for (size_t row = 0; row < rows_; ++row) {
    const uint32_t from = labels_[row];
    const double own = space_.weights()[row];
    if (members_[from] == 1) continue;
    const double leaving = weight(from) / (weight(from) - own);
    if (second_[row] * lightest / (lightest + own) >= nearest_[row] * leaving) continue;
    space_.context().poll();
    space_.copy_point(row, point.data());
    double least = distance_to(from) * leaving * (1 - 1e-5);
    uint32_t to = from;
    for (uint32_t c = 0; c < k(); ++c) {
      const double joining = c == from ? least : distance_to(c) * weight(c) / (weight(c) + own);
      if (joining < least) {
        least = joining;
        to = c;
      }
    }
    if (to == from) continue;
    transfer(row, to);
    move_to_mean(from);
    move_to_mean(to);
    moved = true;
  }
  return moved;
}

template class Lloyd<float>;
template class Lloyd<double>;

}  // namespace pgu
