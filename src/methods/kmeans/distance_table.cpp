#include "methods/kmeans/distance_table.h"

#include <unordered_map>

namespace pgu {

template <class T>
DistanceTable<T>::DistanceTable(size_t rows, size_t width, size_t most_centers)
    : distances_(rows, most_centers), centers_(0, width), moved_(0, width) {}

template <class T>
kernels::KeptDistances<T> DistanceTable<T>::follow(const MatrixOf<T>& centers) {
  const auto bytes_of = [&](const T* center) {
    return std::string_view(reinterpret_cast<const char*>(center), centers.columns() * sizeof(T));
  };
  // By position, since removing a center renumbers the others.
  std::unordered_map<std::string_view, uint32_t> known(centers_.rows());
  for (size_t c = 0; c < centers_.rows(); ++c) known.emplace(bytes_of(centers_[c]), slots_[c]);

  constexpr uint32_t kMoved = UINT32_MAX;
  std::vector<bool> taken(distances_.depth());
  slots_.assign(centers.rows(), kMoved);
  for (size_t c = 0; c < centers.rows(); ++c) {
    if (const auto found = known.find(bytes_of(centers[c])); found != known.end())
      taken[slots_[c] = found->second] = true;
  }
  moved_.resize_rows(0);
  moved_slots_.clear();
  uint32_t free = 0;
  for (size_t c = 0; c < centers.rows(); ++c) {
    if (slots_[c] != kMoved) continue;
    while (taken.at(free)) ++free;
    slots_[c] = free++;
    moved_.append(centers[c]);
    moved_slots_.push_back(slots_[c]);
  }
  centers_ = centers;

  return {distances_.data(), distances_.depth(), slots_, moved_.data(), moved_slots_};
}

template class DistanceTable<float>;
template class DistanceTable<double>;

}  // namespace pgu
