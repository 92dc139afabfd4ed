#include "neighbors/partition.h"

#include <numeric>

#include "base/error.h"
#include "base/hash.h"
#include "base/polled_sort.h"
#include "neighbors/bands.h"
#include "neighbors/duplicates.h"

namespace pgu {

// The store sorts rows and merges equal ones. A hash of each, by position, finds them again.
class Partition::Rows : public Collector {
 public:
  struct Trace {
    uint64_t hash;
    uint32_t index;

    auto operator<=>(const Trace&) const = default;
  };

  Rows(const Partition& partition, std::shared_ptr<const Layout> layout)
      : Collector(partition.context_, std::move(layout)), store(context(), format()), partition_(partition) {
    traces.reserve(partition.size_);
  }

  uint64_t hash(const double* raw) const {
    return hash_bytes(raw, layout().slots() * sizeof(double), partition_.hash_seed_);
  }

  RowStore store;
  Array<Trace> traces;
  bool outgrown = false;  // the layout has widened since the first row was hashed

 private:
  void keep(const double* raw, double weight) override {
    store.add(raw, {weight, 1});
    traces.push_back({hash(raw), static_cast<uint32_t>(partition_.position_)});
  }
  void reformat(const Conversion& /*conversion*/) override {
    outgrown |= !traces.empty();
    store = RowStore(context(), format());
  }

  const Partition& partition_;
};

Partition::Partition(Context& context, size_t size) : context_(context), size_(size) {
  // PostgreSQL addresses them by an int.
  if (size <= INT32_MAX) return;
  throw Error(Fault::kLimit, formatted("expected at most {} rows in a partition, got {}", INT32_MAX, size),
              "Split the rows with PARTITION BY.");
}

Partition::~Partition() = default;

Collector* Partition::collector() { return rows_.get(); }

void Partition::start(std::shared_ptr<const Layout> layout) {
  const Charging charging(&context_.pool());
  rows_ = std::make_unique<Rows>(*this, std::move(layout));
}

void Partition::read(const std::function<void(size_t)>& add) {
  for (;; ++hash_seed_) {
    context_.set_phase("reading rows");
    for (position_ = 0; position_ < size_; ++position_) add(position_);
    const Charging charging(&context_.pool());
    if (rows_ && rows_->traces.empty()) free_rows();
    if (!rows_) return;
    rows_->require_usable_columns();
    if (!rows_->outgrown && match_rows()) return list_copies();
    std::shared_ptr<const Layout> layout = rows_->input().layout;
    free_rows();
    start(std::move(layout));
  }
}

// Each position holds one of the distinct rows, so it is certain which if their hashes all differ. False if
// not.
bool Partition::match_rows() {
  rows_->store.sort();
  data_ = std::make_unique<Dataset>(context_, rows_->input(), rows_->store);
  data_->fill_as_scored();
  Array<Rows::Trace> distinct(data_->size());
  const size_t slots = rows_->layout().slots();
  const auto note_hashes = [&](size_t /*slot*/, RowStore::StoredTile tile) {
    for (size_t i = 0; i < tile.rows.size(); ++i)
      distinct[tile.first + i] = {rows_->hash(tile.rows.values[i]), static_cast<uint32_t>(tile.first + i)};
  };
  rows_->store.scan({.work_per_row = static_cast<double>(slots)},
                    {[](size_t) {}, note_hashes, [](size_t) {}});
  polled_sort(context_, distinct, std::less());
  if (std::ranges::adjacent_find(distinct, {}, &Rows::Trace::hash) != distinct.end()) return false;

  Array<Rows::Trace> traces = std::move(rows_->traces);
  polled_sort(context_, traces, std::less());
  row_at_ = Array<uint32_t>(size_, kUnread);
  auto row = distinct.begin();
  for (const Rows::Trace& trace : traces) {
    if (trace.hash != row->hash && row + 1 != distinct.end()) ++row;
    row_at_[trace.index] = row->index;
  }
  return true;
}

void Partition::list_copies() {
  copy_starts_ = Array<uint32_t>(data_->size() + 1);
  for (const uint32_t row : row_at_) {
    if (row != kUnread) ++copy_starts_[row];
  }
  std::partial_sum(copy_starts_.begin(), copy_starts_.end(), copy_starts_.begin());
  copies_ = Array<uint32_t>(copy_starts_.back());
  for (auto position = static_cast<uint32_t>(size_); position-- > 0;) {
    if (row_at_[position] != kUnread) copies_[--copy_starts_[row_at_[position]]] = position;
  }
}

void Partition::free_rows() {
  data_.reset();
  rows_.reset();
}

void Partition::find_neighbors(size_t k, bool exact, uint64_t seed) {
  if (!data_) return;
  const Charging charging(&context_.pool());
  k_ = k;
  nearest_ = (exact ? exact_nearest_rows(*data_, k) : nearest_rows(*data_, k, seed)).indexes;
  free_rows();
}

std::optional<Array<uint32_t>> Partition::neighbors(size_t position) const {
  if (row_at_.empty() || row_at_[position] == kUnread) return std::nullopt;
  Array<uint32_t> found;
  found.reserve(std::min(k_, size_));
  const auto add_copies = [&](uint32_t row) {
    for (const uint32_t copy : copies_of(row)) {
      if (found.size() == k_) break;
      if (copy != position) found.push_back(copy);
    }
  };
  add_copies(row_at_[position]);
  std::for_each_n(nearest_[row_at_[position]], nearest_.columns(), add_copies);
  return found;
}

void Partition::find_duplicates(double radius, bool exact, uint64_t seed) {
  if (!data_) return;
  const Charging charging(&context_.pool());
  DisjointSets sets = connect_rows(*data_, data_->encoding().squared_distance(radius), exact, seed);
  const size_t distinct = data_->size();
  free_rows();
  Array<size_t> sizes(distinct);
  for (uint32_t row = 0; row < distinct; ++row) sizes[sets.root(row)] += copies_of(row).size();
  Array<uint32_t> roots = first_rows(distinct);
  std::erase_if(roots, [&](uint32_t row) { return sizes[row] < 2; });
  polled_sort(context_, roots,
              [&](uint32_t a, uint32_t b) { return std::tie(sizes[b], a) < std::tie(sizes[a], b); });
  groups_ = Array<uint32_t>(distinct);
  for (uint32_t rank = 0; rank < roots.size(); ++rank) groups_[roots[rank]] = rank + 1;
  for (uint32_t row = 0; row < distinct; ++row) groups_[row] = groups_[sets.root(row)];
}

std::optional<uint32_t> Partition::duplicate_group(size_t position) const {
  if (row_at_.empty() || row_at_[position] == kUnread || groups_[row_at_[position]] == 0) return std::nullopt;
  return groups_[row_at_[position]];
}

}  // namespace pgu
