#include "methods/dbscan/dense_regions.h"

#include "base/disjoint_sets.h"
#include "neighbors/core_distances.h"

namespace pgu {
namespace {

constexpr uint32_t kNoise = LandmarkLabels::kNoise;

// The core points that have no cluster yet. The others are joined to their successors, so that a search
// passes over a whole range of them at once.
class Unclaimed {
 public:
  explicit Unclaimed(size_t size) : size_(static_cast<uint32_t>(size)), runs_(size + 1) {}

  // The first one from `index` on, or the number of points.
  uint32_t next(uint32_t index) { return size_ - runs_.root(size_ - index); }
  void remove(uint32_t index) { runs_.join(size_ - index, size_ - index - 1); }

 private:
  uint32_t size_;
  DisjointSets runs_;  // numbered from the end, since a root is the least member
};

struct ClaimQuery : NeighborQuery {
  Unclaimed* unclaimed;
  Array<uint32_t>* claimed;

  bool skips(uint32_t first, uint32_t last) const { return unclaimed->next(first) >= last; }
  void add(uint32_t index, double /*squared*/) const {
    unclaimed->remove(index);
    claimed->push_back(index);
  }
};

// The label of any core point within the bound.
struct LabelQuery : NeighborQuery {
  const uint32_t* core_labels;
  uint32_t label = kNoise;

  void add(uint32_t index, double /*squared*/) {
    label = core_labels[index];
    if (label != kNoise) bound = -1;
  }
};

// Labels by index, in runs that a search can pass over.
class LabelRuns {
 public:
  explicit LabelRuns(Array<uint32_t> labels)
      : labels_(std::move(labels)), ends_(labels_.size(), static_cast<uint32_t>(labels_.size())) {
    for (auto i = static_cast<uint32_t>(labels_.size()); i-- > 1;)
      ends_[i - 1] = labels_[i - 1] == labels_[i] ? ends_[i] : i;
  }

  uint32_t operator[](uint32_t index) const { return labels_[index]; }
  bool all_are(uint32_t label, uint32_t first, uint32_t last) const {
    return labels_[first] == label && ends_[first] >= last;
  }

 private:
  Array<uint32_t> labels_;
  Array<uint32_t> ends_;
};

// So that other points break no run of core points.
Array<uint32_t> filled_from_next(Array<uint32_t> labels) {
  for (size_t i = labels.size(); i-- > 1;) {
    if (labels[i - 1] == kNoise) labels[i - 1] = labels[i];
  }
  return labels;
}

// What is known of the points so far.
struct Labelling {
  double squared_radius;
  const Array<uint32_t>& core_labels;
  LabelRuns cores;
  NeighborSearch noise;  // the points that no core point reaches
};

// Fails at any point within the bound.
struct AloneQuery : NeighborQuery {
  void add(uint32_t /*index*/, double /*squared*/) { bound = -1; }
};

// Fails at a core point of another cluster within twice the radius: both could reach one row.
struct ApartQuery : NeighborQuery {
  const Labelling* known;
  uint32_t label;

  bool skips(uint32_t first, uint32_t last) const { return known->cores.all_are(label, first, last); }
  void add(uint32_t index, double /*squared*/) {
    if (known->core_labels[index] != kNoise) bound = -1;
  }
};

// A row is settled if it reaches a core point and no noise, and lies apart from other clusters.
Matrix unsettled_rows(const NeighborSearch& search, const Labelling& known, const Matrix& rows) {
  std::vector<AloneQuery> clear;
  for (size_t i = 0; i < rows.rows(); ++i) clear.push_back({{rows[i], known.squared_radius}});
  known.noise.search(std::span(clear));
  std::vector<LabelQuery> inside;
  for (const AloneQuery& query : clear)
    inside.push_back({{query.point, query.bound}, known.core_labels.data()});
  search.search(std::span(inside));
  // The margin covers the rounding of the two distances that make up this one.
  const double bound = 4 * (1 + 1e-9) * known.squared_radius;
  std::vector<ApartQuery> apart;
  for (const LabelQuery& query : inside)
    apart.push_back({{query.point, query.label != kNoise ? bound : -1}, &known, query.label});
  search.search(std::span(apart));
  Matrix unsettled(0, search.width());
  for (const ApartQuery& query : apart) {
    if (query.bound < 0) unsettled.append(query.point);
  }
  return unsettled;
}

Matrix unknown_rows(const NeighborSearch& search, const Matrix& rows) {
  Array<Neighbor> equals(rows.rows());
  search.nearest(rows.data(), rows.rows(), 1, equals.data(), 0);
  Matrix unknown(0, search.width());
  for (size_t i = 0; i < rows.rows(); ++i) {
    if (equals[i].index == search.size()) unknown.append(rows[i]);
  }
  return unknown;
}

}  // namespace

DenseRegions::DenseRegions(const CoreRows& cores)
    : cores_(cores),
      data_(cores.sample().data()),

      counts_(cores.count_around(points())) {
  size_t core = 0;
  size_t thin = 0;
  const double few = resolvable_rows(cores.sample(), 0);
  for (const double count : counts_) {
    core += cores.is_core(count) ? 1 : 0;
    thin += cores.is_core(count) && count < few ? 1 : 0;
  }
  sample_is_thin_ = 4 * thin > core;
  join_core_points();
}

bool DenseRegions::settle(size_t limit) {
  // Along a narrow gap each round may open only a few more rows. Later rounds take any rows.
  constexpr size_t kCarefulRounds = 12;
  for (size_t round = 0; cores_.sample().sampled() && search().size() < data_.size(); ++round) {
    const size_t size = search().size();
    const size_t room = std::min({limit - size, 3 * size, data_.size() - size});
    // Where many rows are needed, taking them all is quicker than choosing.
    const bool takes_the_rest = round > 0 && size + room == data_.size() && size > data_.size() / 3;
    PointSet rows =
        open_rows(std::max<size_t>(room, 1), room > 0 && (takes_the_rest || round >= kCarefulRounds));
    if (rows.size() == 0) return true;
    if (room == 0) return false;
    add(std::move(rows));
    join_core_points();
  }
  return true;
}

void DenseRegions::join_core_points() {
  Context& context = data_.context();
  context.set_phase("joining core rows");
  const size_t size = search().size();
  Unclaimed unclaimed(size);
  for (uint32_t i = 0; i < size; ++i) {
    if (!cores_.is_core(counts_[i])) unclaimed.remove(i);
  }
  clusters_ = {Array<uint32_t>(size, kNoise), {}, false};
  Array<uint32_t> claimed;
  std::vector<ClaimQuery> queries;
  for (uint32_t seed = 0; (seed = unclaimed.next(seed)) < size;) {
    unclaimed.remove(seed);
    for (claimed.assign(1, seed); !claimed.empty(); queries.clear()) {
      context.poll();
      for (; !claimed.empty() && queries.size() < search().batch(); claimed.pop_back()) {
        clusters_.labels[claimed.back()] = static_cast<uint32_t>(clusters_.reaches.size());
        queries.push_back({{points()[claimed.back()], cores_.squared_radius()}, &unclaimed, &claimed});
      }
      if (unclaimed.next(seed) < size) search().search(std::span(queries));
    }
    clusters_.reaches.push_back(cores_.squared_radius());
  }
}

Matrix DenseRegions::noise_points() const {
  Array<uint32_t> others;
  for (uint32_t i = 0; i < clusters_.labels.size(); ++i) {
    if (clusters_.labels[i] == kNoise) others.push_back(i);
  }
  Array<uint32_t> labels(others.size());
  query_each(
      data_.context(), search(), others.size(),
      [&](uint32_t i) {
        return LabelQuery{{points()[others[i]], cores_.squared_radius()}, clusters_.labels.data()};
      },
      [&](uint32_t i, const LabelQuery& query) { labels[i] = query.label; });
  Matrix noise(0, data_.width());
  noise.reserve_rows(static_cast<size_t>(std::ranges::count(labels, kNoise)));
  for (size_t i = 0; i < others.size(); ++i) {
    if (labels[i] == kNoise) noise.append(points()[others[i]]);
  }
  return noise;
}

// The first `most` of them, which are a fair sample of all.
PointSet DenseRegions::open_rows(size_t most, bool take_any) const {
  Context& context = data_.context();
  context.set_phase("looking for rows that the sample lacks");
  const Labelling known{cores_.squared_radius(), clusters_.labels,
                        LabelRuns(filled_from_next(clusters_.labels)),
                        NeighborSearch(noise_points(), [&] { context.poll(); })};
  const size_t width = data_.width();
  // The test that rules out more rows for its cost goes first.
  const bool many_are_known = 4 * search().size() > data_.size();
  PointSet open{Matrix(0, width)};
  open.points.reserve_rows(most);
  data_.reduce(
      {.work_per_row = 2 * search().work_per_query(), .partial_bytes_per_row = 2 * width * sizeof(double)},
      [&] { return Matrix(0, width); },
      [&](Matrix& found, const Tile& tile) {
        if (open.points.rows() + found.rows() >= most) return;
        Matrix rows(tile.count, width);
        std::copy_n(tile.points, rows.size(), rows.data());
        if (many_are_known) rows = unknown_rows(search(), rows);
        if (!take_any) rows = unsettled_rows(search(), known, rows);
        if (!many_are_known) rows = unknown_rows(search(), rows);
        for (size_t i = 0; i < rows.rows(); ++i) found.append(rows[i]);
      },
      [&](Matrix& found) {
        for (size_t i = 0; i < found.rows() && open.points.rows() < most; ++i) open.points.append(found[i]);
        found.resize_rows(0);
      });
  open.weights.resize(open.points.rows());
  if (!data_.encoding().is_identity()) merge_equal_points(context, open);
  return open;
}

void DenseRegions::add(PointSet rows) {
  Context& context = data_.context();
  const Array<double> counts = cores_.count_around(rows.points);
  const size_t size = search().size() + rows.size();
  require_storable(static_cast<double>(size * data_.width() * sizeof(double)));
  Matrix all(size, data_.width());
  std::ranges::copy(rows.points, std::ranges::copy(points(), all.begin()).out);
  rows = {};
  grown_.emplace(std::move(all), [&] { context.poll(); });
  counts_.insert(counts_.end(), counts.begin(), counts.end());
  counts_ = grown_->reordered(counts_);
}

}  // namespace pgu
