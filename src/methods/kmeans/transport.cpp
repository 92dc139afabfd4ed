#include "methods/kmeans/transport.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernels/distance.h"

#include "methods/kmeans/lloyd.h"

namespace pgu {

Transport::Transport(Context& context, const PointSet& rows, const Matrix& centers, Array<double> prices,
                     SizeBounds bounds)
    : context_(context),
      rows_(rows),
      centers_(centers),
      bounds_(bounds),
      prices_(std::move(prices)),
      excess_(market()),
      pieces_(market()),
      edges_(market(), market()),
      queues_(market()),
      parents_(market() + 1) {
  prices_.push_back(0);
  place_rows();
  const double total = sum_of(excess_);
  crumb_ = 1e-11 * total / static_cast<double>(market());
  bounds_.most = std::min(bounds_.most, total);
  for (size_t c = 0; c < market(); ++c) {
    // A cluster that charges is full, and one that pays is at its least.
    sold_.push_back(prices_[c] > 0   ? bounds_.most
                    : prices_[c] < 0 ? bounds_.least
                                     : std::min(std::max(excess_[c], bounds_.least), bounds_.most));
    excess_[c] -= sold_[c];
  }
  excess_.push_back(sum_of(sold_) - total);
  solve();
}

inline double Transport::squared(uint32_t row, size_t center) const {
  constexpr size_t kWidestInline = 8;
  const size_t width = rows_.width();
  return width <= kWidestInline ? squared_gap(rows_.points[row], centers_[center], width)
                                : kernels::squared_distance(rows_.points[row], centers_[center], width);
}

void Transport::place_rows() {
  Array<double> costs(market());
  for (uint32_t row = 0; row < rows_.size(); ++row) {
    if (row % 16 == 0) context_.poll();
    size_t own = 0;
    double least = HUGE_VAL;
    for (size_t c = 0; c < market(); ++c) {
      costs[c] = squared(row, c);
      if (costs[c] + prices_[c] < least) std::tie(least, own) = std::pair(costs[c] + prices_[c], c);
    }
    whereabouts_.push_back({static_cast<uint32_t>(pieces_[own].size())});
    pieces_[own].push_back({row, rows_.weights[row], costs[own]});
    excess_[own] += rows_.weights[row];
    for (size_t c = 0; c < market(); ++c) {
      if (costs[c] - costs[own] < edges_[own][c].cost) edges_[own][c] = {costs[c] - costs[own], row};
    }
  }
}

void Transport::refresh(size_t from, size_t to) {
  constexpr size_t kQueuedMoves = 64;
  auto queue = std::ranges::find(queues_[from], to, &Queue::to);
  if (queue == queues_[from].end()) queue = queues_[from].insert(queue, {to});
  auto& moves = queue->moves;
  for (; !moves.empty() && piece_of(from, moves.front().second) == pieces_[from].end(); moves.pop_back())
    std::ranges::pop_heap(moves, std::greater());
  if (moves.empty()) {
    Array<std::pair<double, uint32_t>> all;
    all.reserve(pieces_[from].size());
    for (const Piece& piece : pieces_[from])
      all.emplace_back(squared(piece.row, to) - piece.squared, piece.row);
    moves.resize(std::min(all.size(), kQueuedMoves));
    std::ranges::partial_sort_copy(all, moves);
    queue->limit = all.size() > kQueuedMoves ? moves.back().first : HUGE_VAL;
  }
  edges_[from][to] = moves.empty() ? Edge() : Edge{moves.front().first, moves.front().second};
}

inline double Transport::reduced_cost(size_t from, size_t to) const {
  const double cost = to == market()     ? (sold_[from] + crumb_ < bounds_.most ? 0 : HUGE_VAL)
                      : from == market() ? (sold_[to] - crumb_ > bounds_.least ? 0 : HUGE_VAL)
                                         : edges_[from][to].cost;
  return std::max(cost + prices_[to] - prices_[from], 0.0);
}

// Dijkstra's search for the nearest node that lacks weight. Prices rise so that the path to it costs nothing.
std::optional<size_t> Transport::cheapest_path(size_t source) {
  Array<double> distances(market() + 1, HUGE_VAL);
  Array<size_t> settled;
  Array<size_t> open(std::from_range, std::views::iota(size_t{0}, market() + 1));
  const auto relax = [&](size_t from, size_t to) {
    if (const double distance = distances[from] + reduced_cost(from, to); distance < distances[to]) {
      distances[to] = distance;
      parents_[to] = from;
    }
  };
  for (distances[source] = 0; !open.empty();) {
    const auto nearest = std::ranges::min_element(open, {}, [&](size_t node) { return distances[node]; });
    const size_t node = *nearest;
    if (distances[node] == HUGE_VAL) break;
    if (node != source && node != market() && parents_[node] != market() &&
        edges_[parents_[node]][node].is_stale) {
      context_.poll();
      refresh(parents_[node], node);
      distances[node] = HUGE_VAL;
      for (const size_t from : settled) relax(from, node);
      continue;
    }
    if (excess_[node] < -crumb_) {
      for (const size_t passed : settled) prices_[passed] += distances[node] - distances[passed];
      return node;
    }
    settled.push_back(node);
    *nearest = open.back();
    open.pop_back();
    for (const size_t to : open) relax(node, to);
  }
  return std::nullopt;
}

Array<Transport::Piece>::iterator Transport::piece_of(size_t center, uint32_t row) {
  Array<Piece>& pieces = pieces_[center];
  if (whereabouts_[row].was_split) return std::ranges::find(pieces, row, &Piece::row);
  const uint32_t position = whereabouts_[row].position;
  return position < pieces.size() && pieces[position].row == row ? pieces.begin() + position : pieces.end();
}

double Transport::capacity(size_t from, size_t to) {
  if (to == market()) return bounds_.most - sold_[from];
  return from == market() ? sold_[to] - bounds_.least : piece_of(from, edges_[from][to].row)->weight;
}

void Transport::move(size_t from, size_t to, double weight) {
  excess_[from] -= weight;
  excess_[to] += weight;
  if (to == market()) sold_[from] += weight;
  if (from == market()) sold_[to] -= weight;
  if (from == market() || to == market()) return;
  const uint32_t row = edges_[from][to].row;
  const auto leaving = piece_of(from, row);

  whereabouts_[row].was_split |= (leaving->weight -= weight) > crumb_;
  if (leaving->weight <= crumb_) {
    *leaving = pieces_[from].back();
    whereabouts_[leaving->row].position = static_cast<uint32_t>(leaving - pieces_[from].begin());
    pieces_[from].pop_back();
    for (Edge& edge : std::span(edges_[from], market())) edge.is_stale |= edge.row == row;
  }
  if (const auto piece = piece_of(to, row); piece != pieces_[to].end()) {
    piece->weight += weight;
    return;
  }
  const double own = squared(row, to);
  whereabouts_[row].position = static_cast<uint32_t>(pieces_[to].size());
  pieces_[to].push_back({row, weight, own});
  for (Queue& queue : queues_[to]) {
    if (const double cost = squared(row, queue.to) - own; cost <= queue.limit) {
      queue.moves.emplace_back(cost, row);
      std::ranges::push_heap(queue.moves, std::greater());
    }
  }
  for (size_t c = 0; c < market(); ++c) {
    if (const double cost = squared(row, c) - own; cost < edges_[to][c].cost) edges_[to][c] = {cost, row};
  }
}

void Transport::solve() {
  // Weights of very different sizes could be moved in ever smaller pieces.
  for (size_t left = 64 * (rows_.size() + market()); left > 0; --left) {
    context_.poll();
    const auto source = static_cast<size_t>(std::ranges::max_element(excess_) - excess_.begin());
    const std::optional<size_t> target = excess_[source] > crumb_ ? cheapest_path(source) : std::nullopt;

    if (!target) return;
    double weight = std::min(excess_[source], -excess_[*target]);
    for (size_t node = *target; node != source; node = parents_[node])
      weight = std::min(weight, capacity(parents_[node], node));
    // From the end, so that no edge changes before it is used.
    for (size_t node = *target; node != source; node = parents_[node]) move(parents_[node], node, weight);
  }
}

Array<double> Transport::prices() const {
  Array<double> prices(market());
  for (size_t c = 0; c < market(); ++c) prices[c] = prices_[c] - prices_[market()];
  return prices;
}

Matrix Transport::means() const {
  Matrix means = centers_;

  for (size_t c = 0; c < market(); ++c) {
    const double total = sum_of(pieces_[c] | std::views::transform(&Piece::weight));
    for (const Piece& piece : pieces_[c]) {
      for (size_t j = 0; j < rows_.width(); ++j)
        means[c][j] += piece.weight / total * (rows_.points[piece.row][j] - centers_[c][j]);
    }
  }
  return means;
}

double Transport::error() const {
  return sum_of(pieces_ | std::views::join |
                std::views::transform([](const Piece& piece) { return piece.weight * piece.squared; }));
}

Transport::Rounded Transport::rounded() && {
  Array<std::pair<double, size_t>> largest(rows_.size());
  for (size_t c = 0; c < market(); ++c) {
    for (const Piece& piece : pieces_[c])
      largest[piece.row] = std::max(largest[piece.row], {piece.weight, c});
  }
  Rounded result{prices(), Array<double>(market())};
  const auto [lowest, highest] = std::ranges::minmax(result.prices);
  const double margin = 1e-12 * (highest - lowest) + 1e-10 * error() / sum_of(rows_.weights);
  for (size_t c = 0; c < market(); ++c) {
    std::erase_if(pieces_[c], [&](const Piece& piece) {
      const bool leaves = largest[piece.row].second != c;
      for (Edge& edge : std::span(edges_[c], leaves ? market() : 0)) edge.is_stale |= edge.row == piece.row;
      return leaves;
    });
    for (const auto [position, piece] : std::views::enumerate(pieces_[c])) {
      result.loads[c] += rows_.weights[piece.row];
      whereabouts_[piece.row].position = static_cast<uint32_t>(position);
    }
  }
  // Bellman and Ford: each cluster lowers its price until all its rows prefer it by the margin.
  bool changed = true;
  for (size_t round = 0; changed && round < market(); ++round) {
    changed = false;
    for (size_t from = 0; from < market(); ++from) {
      context_.poll();
      for (size_t to = 0; to < market(); ++to) {
        const auto most = [&] { return edges_[from][to].cost + result.prices[to] - margin; };
        if (to == from || result.prices[from] <= most()) continue;
        if (edges_[from][to].is_stale) refresh(from, to);
        changed |= result.prices[from] > most();
        result.prices[from] = std::min(result.prices[from], most());
      }
    }
  }
  return result;
}

}  // namespace pgu
