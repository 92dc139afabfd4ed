#include "methods/topic/prototypes.h"

#include <numeric>
#include <ranges>

#include "kernels/distance.h"
#include "kernels/product.h"
#include "kernels/rows.h"
#include "methods/kmeans/search.h"
#include "methods/topic/tuning.h"

namespace pgu::topic {
namespace {

// Leaves room below for the squares of near prototypes when one is very far.
constexpr float kLargestOffset = 0x1p30F;
constexpr double kLeastUnit = 1e-200;

Array<uint32_t> shelve(Context& context, Matrix points) {
  constexpr size_t kSteps = 8;
  const size_t size = points.rows();
  const size_t count = size / kShelfPrototypes;
  Array<uint32_t> shelves(size);
  if (points.size() <= kMostUnshelvedValues || count <= 2 * kSearchedShelves) return shelves;
  const PointSet set{std::move(points), Array<double>(size, 1), true};
  Random random(size);
  const NearestCenter centers(
      search_centers(context, set, {.k = count, .breathes = false, .steps = kSteps}, random).centers);
  NearestCenter::Scratch scratch;
  centers.find_all(set.points.data(), size, shelves.data(), nullptr, scratch);
  return shelves;
}

}  // namespace

Prototypes Prototypes::of_points(Context& context, Matrix points) {
  Stored stored{column_medians(points, points.rows(), 31), kLeastUnit, {points.rows(), points.columns()}};
  for (size_t i = 0; i < points.rows(); ++i) {
    for (size_t j = 0; j < points.columns(); ++j)
      stored.unit = std::max(stored.unit, std::abs(points[i][j] - stored.origin[j]) / kLargestOffset);
  }
  kernels::narrow_offsets(points.data(), points.rows(), points.columns(), stored.origin.data(),
                          1 / stored.unit, stored.offsets.data());
  stored.shelves = shelve(context, std::move(points));
  return {std::move(stored), [&] { context.poll(); }};
}

Prototypes::Prototypes(Stored stored, const Poll& poll) : stored_(std::move(stored)) {
  std::vector<Array<uint32_t>> lists(size_t{std::ranges::max(stored_.shelves)} + 1);
  for (uint32_t index = 0; index < size(); ++index) lists[stored_.shelves[index]].push_back(index);
  std::erase_if(lists, [](const Array<uint32_t>& members) { return members.empty(); });
  shelf_means_.reshape(lists.size(), width());
  for (Array<uint32_t>& members : lists) {
    poll();
    Matrix points(members.size(), width());
    Array<double> mean(width());
    for (size_t i = 0; i < members.size(); ++i) {
      point(members[i], points[i]);
      for (size_t j = 0; j < width(); ++j) mean[j] += offsets()[members[i]][j];
    }
    kernels::divide(mean.data(), width(), static_cast<double>(members.size()));
    shelf_means_.set_point(shelves_.size(), mean.data());
    shelf_half_norms_.push_back(static_cast<float>(kernels::dot(mean.data(), mean.data(), width()) / 2));
    shelves_.push_back({std::move(members), NearestCenter(std::move(points))});
  }
}

Prototypes Prototypes::read(ByteReader& in, size_t width, const Poll& poll) {
  const size_t size = in.get_count(1, kMaxClusters);
  const Matrix origin = in.get_matrix(1, width, kMaxCoordinate);
  Stored stored{{origin.begin(), origin.end()}, in.get_number()};
  require_intact(stored.unit >= kLeastUnit && stored.unit <= kMaxCoordinate / kLargestOffset,
                 "a scale is out of range");
  const std::string_view bytes = in.get_raw(size * width * sizeof(float));
  stored.offsets = MatrixOf<float>(size, width);
  std::ranges::copy(bytes, reinterpret_cast<char*>(stored.offsets.data()));
  require_intact(std::ranges::all_of(stored.offsets, [](float x) { return std::abs(x) <= kLargestOffset; }),
                 "a prototype is out of range");
  stored.shelves = in.get_indexes(size, divide_up(size, kShelfPrototypes));
  return {std::move(stored), poll};
}

void Prototypes::write(ByteWriter& out) const {
  out.put_count(size());
  out.put_values(stored_.origin);
  out.put(stored_.unit);
  out.put_values(stored_.offsets);
  out.put_values(stored_.shelves);
}

size_t Prototypes::searched_shelves() const { return std::min(shelves_.size(), kSearchedShelves); }

double Prototypes::work_per_row() const {
  const size_t compared = shelves_.size() + size() * searched_shelves() / shelves_.size();
  return static_cast<double>(width() * compared);
}

void Prototypes::point(size_t index, double* out) const {
  for (size_t j = 0; j < width(); ++j) out[j] = stored_.origin[j] + stored_.unit * offsets()[index][j];
}

void Prototypes::choose_shelves(const double* points, size_t count, Scratch& scratch) const {
  const size_t stride = PanelsView<float>::padded(shelves_.size());
  scratch.nearest.floats.resize(count * (width() + stride));
  float* narrow = scratch.nearest.floats.data();
  float* products = narrow + count * width();
  kernels::narrow_offsets(points, count, width(), stored_.origin.data(), 1 / stored_.unit, narrow);
  kernels::dot_products(narrow, count, width(), shelf_means_.view(), products, stride);
  scratch.indexes.clear();
  for (size_t i = 0; i < count; ++i) {
    const std::span nearness(products + i * stride, shelves_.size());
    // The products of a very far point may overflow.
    for (size_t s = 0; s < nearness.size(); ++s)
      nearness[s] = std::isfinite(nearness[s]) ? nearness[s] - shelf_half_norms_[s] : 0;
    for (size_t left = searched_shelves(); left > 0; --left) {
      const auto nearest = std::ranges::max_element(nearness);
      scratch.indexes.push_back(static_cast<uint32_t>(nearest - nearness.begin()));
      *nearest = -std::numeric_limits<float>::infinity();
    }
  }
}

void Prototypes::find(const double* points, size_t count, uint32_t* indexes, double* squared,
                      Scratch& scratch) const {
  choose_shelves(points, count, scratch);
  // Visits are put in order of shelf, so that each shelf is read once for all of its points.
  const size_t visits = scratch.indexes.size();
  scratch.indexes.resize(2 * visits + count);
  const std::span wanted(scratch.indexes.data(), visits);
  const std::span order(scratch.indexes.data() + visits, visits);
  uint32_t* found = scratch.indexes.data() + 2 * visits;
  std::ranges::iota(order, 0);
  std::ranges::sort(order, {}, [&](uint32_t visit) { return wanted[visit]; });

  scratch.values.assign(2 * count, std::numeric_limits<double>::infinity());
  double* least = scratch.values.data();
  double* distances = least + count;
  std::fill_n(indexes, count, 0);
  const auto same_shelf = [&](uint32_t a, uint32_t b) { return wanted[a] == wanted[b]; };
  for (const auto& run : order | std::views::chunk_by(same_shelf)) {
    const Shelf& shelf = shelves_[wanted[run.front()]];
    const auto row_of = [&](size_t at) {
      return run.begin()[static_cast<ptrdiff_t>(at)] / searched_shelves();
    };
    if (run.size() == 1) {
      const double* point = points + row_of(0) * width();
      *found = shelf.search.find(point, scratch.nearest);
      *distances = kernels::squared_distance(point, shelf.search.centers()[*found], width());
    } else {
      scratch.work.resize(std::max(scratch.work.size(), run.size() * width()));
      for (size_t at = 0; at < run.size(); ++at)
        std::copy_n(points + row_of(at) * width(), width(), scratch.work.data() + at * width());
      shelf.search.find_all(scratch.work.data(), run.size(), found, distances, scratch.nearest);
    }
    for (size_t at = 0; at < run.size(); ++at) {
      if (distances[at] >= least[row_of(at)]) continue;
      least[row_of(at)] = distances[at];
      indexes[row_of(at)] = shelf.members[found[at]];
    }
  }
  if (squared != nullptr) std::copy_n(least, count, squared);
}

}  // namespace pgu::topic
