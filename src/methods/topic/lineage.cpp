#include "methods/topic/lineage.h"

#include <cfloat>
#include <map>
#include <numeric>
#include <ranges>

#include "fit/initial_centers.h"
#include "methods/topic/topics.h"
#include "methods/topic/tuning.h"

namespace pgu::topic {
namespace {

constexpr double kMajority = 0.5;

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
    const auto squared = static_cast<float>(std::min<double>(nearest.squared[row], FLT_MAX));
    if (neighbors > 0 && squared > graph.squared[row][neighbors - 1]) votes_[row] = kNew;
  }
}

Array<double> Lineage::rows_in(const Grouping& groups) const {
  return groups.sums(cells_of_rows_.sums(Array<double>(votes_.size(), 1)));
}

Array<Lineage::Tally> Lineage::count_votes(const Grouping& groups_of_rows, size_t level) const {
  Array<std::pair<uint32_t, uint32_t>> ballots;
  for (size_t row = 0; row < votes_.size(); ++row) {
    if (votes_[row] != kNew)
      ballots.emplace_back(groups_of_rows.labels[row], earlier_.ancestor(votes_[row], level));
  }
  std::ranges::sort(ballots);
  Array<Tally> tallies;
  for (const auto& same : ballots | std::views::chunk_by(std::equal_to()))
    tallies.push_back({same.front().first, same.front().second, static_cast<double>(same.size())});
  std::ranges::stable_sort(tallies, std::greater(), &Tally::votes);
  return tallies;
}

Grouping Lineage::split_at_borders(Grouping cells) const {
  const size_t level = earlier_.default_level();
  Array<uint8_t> has_winner(cells.count);
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> pieces;
  for (const auto& [cell, earlier, votes] : count_votes(cells, level)) {
    if (std::exchange(has_winner[cell], 1) != 0 && votes >= kLeastPieceRows)
      pieces[{cell, earlier}] = static_cast<uint32_t>(cells.count++);
  }
  for (auto [cell, vote] : std::views::zip(cells.labels, votes_)) {
    if (vote == kNew) continue;
    if (const auto piece = pieces.find({cell, earlier_.ancestor(vote, level)}); piece != pieces.end())
      cell = piece->second;
  }
  return cells;
}

Array<uint32_t> Lineage::favorites(double least_share) const {
  const Grouping cells = Grouping::of_singles(cells_of_rows_.count);
  const Array<double> rows = rows_in(cells);
  Array<uint32_t> winners(cells.count, kNew);
  for (const Tally& tally : count_votes(cells_of_rows_, earlier_.default_level())) {
    if (winners[tally.group] == kNew && tally.votes > least_share * rows[tally.group])
      winners[tally.group] = tally.earlier;
  }
  return winners;
}

Grouping Lineage::earlier_topics() const {
  Array<uint32_t> labels = favorites(kMajority);
  const auto cells = static_cast<uint32_t>(labels.size());
  for (uint32_t cell = 0; cell < cells; ++cell)
    labels[cell] = labels[cell] == kNew ? cell : cells + labels[cell];
  return Grouping::of_labels(std::move(labels));
}

Grouping Lineage::settled(const Grouping& groups) const {
  const Match found = match(groups, earlier_.default_level());
  Array<uint32_t> heirs(earlier_.levels()[earlier_.default_level()].k(), kNew);
  for (uint32_t group = 0; group < groups.count; ++group) {
    if (found.labels[group] != kNew) heirs[found.labels[group]] = group;
  }
  const Array<double> rows = rows_in(groups);
  Array<uint32_t> labels = groups.labels;
  for (auto [group, majority, plurality] : std::views::zip(labels, favorites(kMajority), favorites(0))) {
    const bool continues = found.labels[group] != kNew;
    if (!continues && found.cast[group] < kFamiliarShare * rows[group]) continue;
    const uint32_t earlier = continues ? majority : plurality;
    if (earlier != kNew && heirs[earlier] != kNew) group = heirs[earlier];
  }
  return Grouping::of_labels(std::move(labels));
}

Lineage::Match Lineage::match(const Grouping& groups, size_t level) const {
  const Array<Tally> tallies = count_votes(cells_of_rows_.within(groups), level);
  const Array<double> rows = rows_in(groups);
  Match match{Array<uint32_t>(groups.count, kNew), Array<double>(groups.count)};
  Array<double>& cast = match.cast;
  Array<double> received(earlier_.levels()[level].k());
  for (const Tally& tally : tallies) {
    cast[tally.group] += tally.votes;
    received[tally.earlier] += tally.votes;
  }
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
