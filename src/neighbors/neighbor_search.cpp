#include "neighbors/neighbor_search.h"

#include <numeric>

#include "kernels/product.h"
#include "kernels/rows.h"
#include "neighbors/point_blocks.h"

namespace pgu {
namespace {

struct NearestQuery : NeighborQuery {
  const Matrix& points;
  Neighbor* found;
  size_t k;
  size_t count = 0;

  bool precedes(const Neighbor& a, const Neighbor& b) const {
    if (a.squared != b.squared) return a.squared < b.squared;
    return std::lexicographical_compare(points[a.index], points[a.index + 1], points[b.index],
                                        points[b.index + 1]);
  }
  void add(uint32_t index, double squared) {
    const Neighbor candidate{index, squared};
    if (count == k && !precedes(candidate, found[k - 1])) return;
    size_t at = count < k ? count++ : k - 1;
    for (; at > 0 && precedes(candidate, found[at - 1]); --at) found[at] = found[at - 1];
    found[at] = candidate;
    if (count == k) bound = found[k - 1].squared;
    if (k == 1 && squared == 0 && std::equal(points[index], points[index + 1], point)) bound = -1;
  }
};

}  // namespace

NeighborSearch::NeighborSearch(Matrix points, const std::function<void()>& poll)
    : points_(std::move(points)), order_(size()) {
  if (size() == 0) return;
  std::ranges::iota(order_, 0);
  if (has_tree()) {
    tree_ = build_kd_tree(points_, order_, poll);
  } else {
    starts_ = cut_into_blocks(points_, order_, poll);
  }
  points_ = reordered(points_);
  if (!has_tree()) {
    prepare_products(poll);
  } else if (width() > KdTree::kMostPlainColumns) {
    across_lanes_ = Panels<double>::of_rows(points_.data(), size(), width());
  }
}

Matrix NeighborSearch::reordered(const Matrix& rows) const {
  Matrix result(size(), rows.columns());
  for (size_t i = 0; i < size(); ++i) result.set_row(i, rows[order_[i]]);
  return result;
}

double NeighborSearch::work_per_query() const {
  const auto scan_work = static_cast<double>(points_.size());
  // Most of that is single-precision arithmetic at full speed.
  return has_tree() ? std::min(scan_work, 500.0 * static_cast<double>(size_t{1} << width())) : scan_work / 2;
}

void NeighborSearch::prepare_products(const std::function<void()>& poll) {
  // A median is exactly the value that most points have, if there is one.
  origin_ = column_medians(points_, size(), 63);
  double farthest = 0;
  for (size_t i = 0; i < size(); ++i) {
    if (i % 256 == 0) poll();
    farthest = std::max(farthest, kernels::squared_distance(points_[i], origin_.data(), width()));
  }
  if (farthest > 1e-280) scale_ = 1 / std::sqrt(farthest);

  const size_t blocks = starts_.size() - 1;
  lanes_.assign(1, 0);
  for (size_t block = 0; block < blocks; ++block)
    lanes_.push_back(lanes_.back() + round_up(starts_[block + 1] - starts_[block], Panels<float>::kWidth));
  doubled_.reshape(lanes_.back(), width() + 1);
  boxes_.reshape(blocks, 2 * width());
  Array<float> row(width() + 1);
  Array<float> box(2 * width());
  for (size_t block = 0; block < blocks; ++block) {
    poll();
    std::fill_n(std::fill_n(box.begin(), width(), HUGE_VALF), width(), -HUGE_VALF);
    for (size_t lane = lanes_[block]; lane < lanes_[block + 1]; ++lane) {
      // Copies of the last point fill its panel.
      const size_t i = std::min<size_t>(starts_[block] + lane - lanes_[block], starts_[block + 1] - 1);
      row.back() = static_cast<float>(narrow(points_[i], row.data()));
      for (size_t j = 0; j < width(); ++j) {
        box[j] = std::min(box[j], row[j]);
        box[width() + j] = std::max(box[width() + j], row[j]);
        row[j] *= -2;
      }
      doubled_.set_point(lane, row.data());
    }
    boxes_.set_point(block, box.data());
  }
  origin_gaps_.resize(PanelsView<float>::padded(blocks));
  kernels::box_distances(Array<float>(width()).data(), boxes_.view(), origin_gaps_.data());
}

double NeighborSearch::narrow(const double* point, float* out) const {
  kernels::narrow_offsets(point, 1, width(), origin_.data(), scale_, out);
  double norm = 0;
  for (size_t j = 0; j < width(); ++j) norm += static_cast<double>(out[j]) * out[j];
  // A product of two points errs by less than these shares of their squared norms together.
  return norm * (1 - static_cast<double>(width() + 8) * 0x1p-22) - 1e-30;
}

NeighborSearch::Sieve::Sieve(const NeighborSearch& search, size_t queries)
    : search_(search),
      squared_scale_(search.scale_ * search.scale_ * (1 + 0x1p-20)),
      queries_(queries, search.width() + 1),
      nonzero_columns_(queries, search.width() + 1),
      nonzero_counts_(queries),
      norms_(queries),
      errors_(queries),
      gaps_(queries, PanelsView<float>::padded(search.boxes_.points())),
      nearest_blocks_(queries),
      loaded_queries_(queries, search.width() + 1),
      products_(queries, PanelsView<float>::padded(kMostBlockPoints)) {}

void NeighborSearch::Sieve::set_query(size_t query, const double* point) {
  norms_[query] = search_.narrow(point, queries_[query]);
  queries_[query][search_.width()] = 1;
  // The points have norms of at most 1, which bounds the rounding in a distance to their box.
  errors_[query] = static_cast<double>(search_.width() + 8) * 0x1p-22 * (norms_[query] + 1);
  const std::span gaps(gaps_[query], search_.boxes_.points());
  size_t nonzeros = 0;
  for (uint32_t j = 0; j < queries_.columns(); ++j) {
    nonzero_columns_[query][nonzeros] = j;
    nonzeros += queries_[query][j] != 0 ? 1 : 0;
  }
  nonzero_counts_[query] = nonzeros;
  if (search_.is_sparse(nonzeros)) {
    kernels::sparse_box_distances(queries_[query], nonzero_columns(query).first(nonzeros - 1),
                                  search_.boxes_.view(), search_.origin_gaps_.data(), gaps.data());
  } else {
    kernels::box_distances(queries_[query], search_.boxes_.view(), gaps.data());
  }
  nearest_blocks_[query] = static_cast<uint32_t>(std::ranges::min_element(gaps) - gaps.begin());
}

void NeighborSearch::Sieve::load_block(size_t block, std::span<const uint32_t> queries) {
  loaded_ = queries;
  count_ = search_.starts_[block + 1] - search_.starts_[block];
  const PanelsView<float> points = search_.doubled_.view().slice(search_.lanes_[block], count_);
  size_t nonzeros = 0;
  for (const uint32_t query : queries) nonzeros += nonzero_counts_[query];
  if (search_.is_sparse(nonzeros / queries.size())) {
    for (size_t slot = 0; slot < queries.size(); ++slot)
      kernels::sparse_dot_products(queries_[queries[slot]], nonzero_columns(queries[slot]), points,
                                   products_[slot]);
    return;
  }
  const bool takes_all = queries.size() == queries_.rows();
  for (size_t slot = 0; slot < queries.size() && !takes_all; ++slot)
    loaded_queries_.set_row(slot, queries_[queries[slot]]);
  kernels::dot_products((takes_all ? queries_ : loaded_queries_).data(), queries.size(), queries_.columns(),
                        points, products_.data(), products_.columns());
}

size_t NeighborSearch::Sieve::next(size_t slot, size_t at, double bound) const {
  const double slack = bound * squared_scale_ - norms_[loaded_[slot]];
  const auto limit = static_cast<float>(std::clamp(slack, -1e38, 1e38));
  at = kernels::first_at_most(products_[slot], at, count_, limit);
  return at < count_ ? at : kNone;
}

void NeighborSearch::nearest(const double* rows, size_t count, size_t k, Neighbor* out, double bound) const {
  std::fill_n(out, count * k, Neighbor{static_cast<uint32_t>(size()), HUGE_VAL});
  if (k == 0) return;
  std::vector<NearestQuery> queries;
  queries.reserve(count);
  for (size_t i = 0; i < count; ++i)
    queries.push_back({{rows + i * width(), bound}, points_, out + i * k, k});
  search(std::span(queries));
}

}  // namespace pgu
