#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>

#include "base/matrix.h"

namespace pgu {

constexpr size_t kPanelBytes = 64;

// Points laid across SIMD lanes. A panel holds kWidth points, one cache line for each of their `depth`
// coordinates. The layout is the same for every instruction set.
template <class T>
struct PanelsView {
  static constexpr size_t kWidth = kPanelBytes / sizeof(T);
  // Kernels read and write whole pairs of panels.
  static constexpr size_t kStep = 2 * kWidth;
  static constexpr size_t padded(size_t points) { return round_up(points, kStep); }

  const T* data;
  size_t points;
  size_t depth;

  // The next coordinate of this point is kWidth further on.
  const T* point(size_t index) const { return data + index / kWidth * kWidth * depth + index % kWidth; }
  // `first` is a multiple of kWidth, and of kStep for kernels that take pairs.
  PanelsView slice(size_t first, size_t count) const { return {point(first), count, depth}; }
};

template <class T>
class Panels {
 public:
  using View = PanelsView<T>;
  static constexpr size_t kWidth = View::kWidth;

  Panels() = default;
  Panels(size_t points, size_t depth) { reshape(points, depth); }
  // One point for each row.
  template <class Source>
  static Panels of_rows(const Source* rows, size_t count, size_t depth) {
    Panels panels(count, depth);
    for (size_t i = 0; i < count; ++i) panels.set_point(i, rows + i * depth);
    return panels;
  }
  // One point for each column of a `depth` by `count` matrix.
  template <class Source>
  static Panels of_columns(const Source* matrix, size_t depth, size_t count) {
    Panels panels(count, depth);
    for (size_t i = 0; i < count; ++i) panels.set_point(i, matrix + i, count);
    return panels;
  }

  // The padding is zero afterwards; the points are not set.
  void reshape(size_t points, size_t depth) {
    const size_t values = View::padded(points) * depth;
    if (values > capacity_ || !storage_) {
      size_t space = values * sizeof(T) + kPanelBytes;
      Reservation memory = Charging::current() != nullptr
                               ? Reservation(*Charging::current(), static_cast<double>(space))
                               : Reservation();
      storage_.reset(new T[space / sizeof(T)]);
      memory_ = std::move(memory);
      void* start = storage_.get();
      data_ = static_cast<T*>(std::align(kPanelBytes, values * sizeof(T), start, space));
      capacity_ = values;
    }
    points_ = points;
    depth_ = depth;
    std::fill(point(points / kWidth * kWidth), data_ + values, T{0});
  }

  template <class Source>
  void set_point(size_t index, const Source* values, size_t stride = 1) {
    T* out = point(index);
    for (size_t j = 0; j < depth_; ++j) out[j * kWidth] = static_cast<T>(values[j * stride]);
  }

  size_t points() const { return points_; }
  size_t depth() const { return depth_; }
  size_t bytes() const { return capacity_ * sizeof(T); }
  T* data() { return data_; }
  T* point(size_t index) { return data_ + index / kWidth * kWidth * depth_ + index % kWidth; }
  View view() const { return {data_, points_, depth_}; }

 private:
  std::unique_ptr<T[]> storage_;  // not an Array, which would be cleared
  Reservation memory_;
  T* data_ = nullptr;
  size_t capacity_ = 0;
  size_t points_ = 0;
  size_t depth_ = 0;
};

}  // namespace pgu
