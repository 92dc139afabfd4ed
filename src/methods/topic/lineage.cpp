#include "methods/topic/lineage.h"

#include <numeric>
#include <ranges>

#include "fit/initial_centers.h"
#include "methods/topic/topics.h"
#include "methods/topic/tuning.h"

namespace pgu::topic {
namespace {

const Topics* earlier_body(const FitOptions& options) {
  return options.init_model ? options.init_model->offers<Topics>() : nullptr;
}

// Other clusterings, and lists of centers, have one level, with a prototype for each topic.
ClusterTree earlier_tree(const FitOptions& options) {
  if (const Topics* topics = earlier_body(options)) return topics->tree();
  const size_t k = options.init_centers.rows();
  ClusterTree::Level level{Array<uint32_t>(k), Array<uint32_t>(k), Array<double>(k),
                           static_cast<uint32_t>(k)};
  std::ranges::iota(level.numbers, 1);
  return {{std::move(level)}, 0};
}

// As points of this fit.
Matrix earlier_prototypes(const Dataset& rows, const FitOptions& options) {
  const Topics* topics = earlier_body(options);
  if (topics == nullptr) return initial_centers(rows, options);
  FitOptions start{.init_centers = Matrix(topics->prototypes().size(), options.init_centers.columns()),
                   .init_features = options.init_features};
  Array<double> point(topics->prototypes().width());
  for (size_t index = 0; index < start.init_centers.rows(); ++index) {
    topics->prototypes().point(index, point.data());
    options.init_model->encoding.point_to_features(point.data(), start.init_centers[index]);
  }
  return initial_centers(rows, start);
}

}  // namespace

Lineage::Lineage(const Dataset& rows, const RowGraph& graph, const FitOptions& options)
    : earlier_(earlier_tree(options)) {
  rows.context().set_phase("recalling earlier topics");
  Nearest nearest =
      nearest_prototypes(rows, Prototypes::of_points(rows.context(), earlier_prototypes(rows, options)));
  votes_ = std::move(nearest.prototypes);
  const Topics* topics = earlier_body(options);
  const size_t neighbors = graph.squared.columns();
  for (size_t row = 0; row < votes_.size(); ++row) {
    if (topics != nullptr) votes_[row] = topics->leaves()[votes_[row]];
    if (neighbors > 0 && nearest.squared[row] > graph.squared[row][neighbors - 1]) votes_[row] = kNew;
  }
}

Array<double> Lineage::rows_in(const Grouping& groups) const {
  return groups.sums(cells_of_rows_.sums(Array<double>(votes_.size(), 1)));
}

Array<Lineage::Tally> Lineage::count_votes(const Grouping& groups, size_t level) const {
  Array<std::pair<uint32_t, uint32_t>> ballots;
  for (size_t row = 0; row < votes_.size(); ++row) {
    if (votes_[row] != kNew)
      ballots.emplace_back(groups.labels[cells_of_rows_.labels[row]], earlier_.ancestor(votes_[row], level));
  }
  std::ranges::sort(ballots);
  Array<Tally> tallies;
  for (const auto& same : ballots | std::views::chunk_by(std::equal_to()))
    tallies.push_back({same.front().first, same.front().second, static_cast<double>(same.size())});
  std::ranges::stable_sort(tallies, std::greater(), &Tally::votes);
  return tallies;
}

Array<uint32_t> Lineage::majorities() const {
  const Grouping cells = Grouping::of_singles(cells_of_rows_.count);
  const Array<double> rows = rows_in(cells);
  Array<uint32_t> winners(cells.count, kNew);
  for (const Tally& tally : count_votes(cells, earlier_.default_level())) {
    if (2 * tally.votes > rows[tally.group]) winners[tally.group] = tally.earlier;
  }
  return winners;
}

Grouping Lineage::earlier_topics() const {
  Array<uint32_t> labels = majorities();
  const auto cells = static_cast<uint32_t>(labels.size());
  for (uint32_t cell = 0; cell < cells; ++cell)
    labels[cell] = labels[cell] == kNew ? cell : cells + labels[cell];
  return Grouping::of_labels(std::move(labels));
}

Grouping Lineage::settled(Grouping groups) const {
  const Array<uint32_t> continued = match(groups, earlier_.default_level()).labels;
  Array<uint32_t> heirs(earlier_.levels()[earlier_.default_level()].k(), kNew);
  for (uint32_t group = 0; group < groups.count; ++group) {
    if (continued[group] != kNew) heirs[continued[group]] = group;
  }
  Array<double> members = groups.sums(Array<double>(groups.labels.size(), 1));
  for (auto [group, earlier] : std::views::zip(groups.labels, majorities())) {
    if (earlier == kNew || heirs[earlier] == kNew || continued[group] == kNew || members[group] == 1)
      continue;
    --members[group];
    group = heirs[earlier];
    ++members[group];
  }
  return groups;
}

Lineage::Match Lineage::match(const Grouping& groups, size_t level) const {
  const Array<Tally> tallies = count_votes(groups, level);
  const Array<double> rows = rows_in(groups);
  Array<double> cast(groups.count);
  Array<double> received(earlier_.levels()[level].k());
  for (const Tally& tally : tallies) {
    cast[tally.group] += tally.votes;
    received[tally.earlier] += tally.votes;
  }
  Match match{Array<uint32_t>(groups.count, kNew)};
  Array<uint8_t> is_taken(received.size());
  for (const auto& [group, earlier, votes] : tallies) {
    if (match.labels[group] != kNew || is_taken[earlier] != 0) continue;
    if (2 * votes < std::min(cast[group], received[earlier])) continue;
    if (votes < std::min(kLeastVotes, kLeastVoteShare * rows[group])) continue;
    match.labels[group] = earlier;
    is_taken[earlier] = 1;
    match.kept += votes;
  }
  match.kept /= std::max(sum_of(cast), 1.0);
  return match;
}

}  // namespace pgu::topic
