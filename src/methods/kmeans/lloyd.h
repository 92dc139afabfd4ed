#pragma once

#include "methods/kmeans/distance_table.h"
#include "methods/kmeans/search_space.h"

namespace pgu {

template <class T>
double squared_gap(const T* left, const T* right, size_t width) {
  double sum = 0;
  for (size_t j = 0; j < width; ++j) sum += static_cast<double>(left[j] - right[j]) * (left[j] - right[j]);
  return sum;
}

// Lloyd's algorithm on the first `rows` points of a space. Sums are kept up to date for the rows that move.
template <class T>
class Lloyd {
 public:
  Lloyd(const SearchSpace<T>& space, size_t rows, MatrixOf<T> centers);

  const SearchSpace<T>& space() const { return space_; }
  size_t rows() const { return rows_; }
  size_t k() const { return centers_.rows(); }
  const MatrixOf<T>& centers() const { return centers_; }
  size_t passes() const { return passes_; }

  // These describe the last assignment.
  uint32_t label(size_t row) const { return labels_[row]; }
  T nearest(size_t row) const { return nearest_[row]; }
  T second(size_t row) const { return second_[row]; }
  double weight(size_t center) const { return sums_[center][space_.width()]; }
  // After run(): the weighted squared distances of that assignment to the present centers.
  double error() const { return error_; }

  void reset(MatrixOf<T> centers);
  void add_center(const T* center);
  void move_center(size_t center, const T* position) { centers_.set_row(center, position); }
  void remove_centers(const std::vector<bool>& doomed);

  // Iterates until a step gains at most `tolerance` times the error. False if `steps` ran out first.
  bool run(double tolerance, size_t steps);
  // Moves single rows where that lowers the error once both means follow (Hartigan). False if none moved.
  bool move_single_rows();

 private:
  static constexpr uint32_t kUnassigned = UINT32_MAX;

  void make_table();
  double assign();
  void transfer(size_t row, uint32_t to);
  double move_to_mean(size_t center);
  bool restart_empty_centers();

  const SearchSpace<T>& space_;
  size_t rows_;
  MatrixOf<T> centers_;
  Matrix sums_;  // of weighted points, then of the weights
  Array<uint32_t> members_;
  Array<uint32_t> labels_;
  Array<uint32_t> proposed_;
  Array<T> nearest_;
  Array<T> second_;
  Array<double> task_errors_;
  std::optional<DistanceTable<T>> table_;  // changes no result
  double error_ = 0;
  size_t passes_ = 0;
};

extern template class Lloyd<float>;
extern template class Lloyd<double>;

}  // namespace pgu
