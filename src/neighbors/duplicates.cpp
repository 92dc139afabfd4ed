#include "neighbors/duplicates.h"

#include <ranges>

#include "base/polled_sort.h"
#include "neighbors/bands.h"
#include "neighbors/cell_search.h"
#include "neighbors/tuning.h"

namespace pgu {
namespace {

using namespace neighbor_tuning;

// The set of each point of a band, and where its run of points in that set starts.
struct BandSets {
  BandSets(const Band& band, DisjointSets& sets) : roots(band.rows.size()), run_starts(roots.size()) {
    for (uint32_t i = 0; i < roots.size(); ++i) {
      roots[i] = sets.root(band.rows[i]);
      run_starts[i] = i > 0 && roots[i] == roots[i - 1] ? run_starts[i - 1] : i;
    }
  }

  Array<uint32_t> roots;
  Array<uint32_t> run_starts;
};

// Finds a few of the other sets that are within the bound of a row.
struct StepQuery : NeighborQuery {
  static constexpr size_t kMostSets = 8;

  const BandSets* band;
  uint32_t row;
  // The row's own comes first.
  std::array<uint32_t, 1 + kMostSets> sets;
  uint32_t count = 1;

  bool is_full() const { return count == sets.size(); }
  bool skips(uint32_t first, uint32_t last) const {
    return band->run_starts[last - 1] <= first &&
           std::ranges::contains(std::span(sets).first(count), band->roots[first]);
  }
  void add(uint32_t index, double /*squared*/) {
    if (is_full()) return;
    sets[count++] = band->roots[index];
    if (is_full()) bound = -1;
  }
};

// Joins the rows that are open to the sets near them in the band. A row stays open if there may be more.
void join_to_band(const Dataset& data, const Band& band, double squared_radius, Array<uint8_t>& open,
                  DisjointSets& sets) {
  const BandSets band_sets(band, sets);
  Array<uint32_t> roots(data.size());
  for (uint32_t row = 0; row < roots.size(); ++row) roots[row] = sets.root(row);
  Pass pass = band.pass();
  pass.partial_bytes_per_row = 2 * sizeof(StepQuery);
  data.reduce(
      pass, [] { return Array<StepQuery>(); },
      [&](Array<StepQuery>& queries, const Tile& tile) {
        const size_t before = queries.size();
        for (size_t i = 0; i < tile.count; ++i) {
          const auto row = static_cast<uint32_t>(tile.first + i);
          if (std::exchange(open[row], 0) == 0) continue;
          const StepQuery query{
              {tile.points + i * data.width(), squared_radius}, &band_sets, row, {roots[row]}};
          if (!query.skips(0, static_cast<uint32_t>(band.rows.size()))) queries.push_back(query);
        }
        if (queries.size() > before) band.search.search(std::span(queries).subspan(before));
      },
      [&](Array<StepQuery>& queries) {
        for (const StepQuery& query : queries) {
          for (size_t s = 1; s < query.count; ++s) sets.join(query.row, query.sets[s]);
          open[query.row] = static_cast<uint8_t>(query.is_full());
        }
        queries.clear();
      });
}

// Takes every step between two of the rows.
void connect_exactly(const Dataset& data, Array<uint32_t> rows, double squared_radius, DisjointSets& sets) {
  data.context().set_phase("finding duplicates");
  // A band within one set need not be compared with the rest of that set.
  polled_sort(data.context(), rows, [&](uint32_t a, uint32_t b) {
    return std::pair(sets.root(a), a) < std::pair(sets.root(b), b);
  });
  Array<uint8_t> open(data.size());
  for (std::span<const uint32_t> rest = rows; !rest.empty();) {
    const Band band(data, rest.first(std::min(Band::capacity(data), rest.size())));
    for (const uint32_t row : rest) open[row] = 1;
    while (std::ranges::contains(open, 1)) join_to_band(data, band, squared_radius, open, sets);
    rest = rest.subspan(band.rows.size());
  }
}

// Takes the steps that an index finds and single precision is sure of. Returns the rows between which steps
// may remain: those of pairs that are too close to call, and those with more candidates than could be
// measured.
Array<uint32_t> connect_by_index(const Dataset& data, double squared_radius, bool exact, uint64_t seed,
                                 DisjointSets& sets) {
  const size_t size = data.size();
  const Frame frame(data, kDuplicateDepth, seed);
  const CellIndex index(data, frame, CellIndex::Estimate::kLowerBound, seed);
  const double radius = std::sqrt(squared_radius) * frame.scale();
  // Shorter distances vanish when they are squared in single precision.
  constexpr double kUnderflow = 1e-15;
  Array<uint8_t> open(size, 1);
  Array<uint8_t> doubtful(size);
  Array<uint32_t> roots(size);
  const CellQuery query{
      .candidates = kDuplicateCandidates,
      .scan = exact ? size : std::max(kDuplicateScan, static_cast<size_t>(kDuplicatePairs / size)),
      .bound = static_cast<float>(std::min(CellIndex::kBoundFactor * std::pow(radius + kUnderflow, 2), 1e37)),
      .searches = open,
      .sets = roots};
  for (int round = 0; round < kDuplicateRounds; ++round) {
    for (size_t at = 0; at < size; ++at) roots[at] = sets.root(index.rows[at]);
    Shortlists shortlists = search_cells(data.context(), index, query);
    const Array<float> lengths = shortlists.measure(data, frame, index.rows);
    const size_t sets_before = sets.count();
    shortlists.drain(false, [&](uint32_t at, std::span<const uint32_t> list, const float* squared) {
      open[at] = static_cast<uint8_t>(list.size() == kDuplicateCandidates);
      for (const uint32_t other : list) {
        const double distance = std::sqrt(*squared++);
        const double reach = static_cast<double>(lengths[at]) + lengths[other];
        const double error =
            (distance * static_cast<double>(data.width() + 8) + reach) * 0x1p-22 + kUnderflow;
        if (distance + error <= radius && reach < Frame::kFarthest / 2) {
          sets.join(index.rows[at], index.rows[other]);
        } else if (distance - error <= radius) {
          doubtful[at] = doubtful[other] = 1;
        }
      }
    });
    if (sets.count() == sets_before || exact_search_is_quick(std::ranges::count(open, 1), data.width()))
      break;
  }
  Array<uint32_t> rest;
  for (size_t at = 0; at < size; ++at) {
    if (open[at] != 0 || doubtful[at] != 0) rest.push_back(index.rows[at]);
  }
  return rest;
}

}  // namespace

DisjointSets connect_rows(const Dataset& data, double squared_radius, bool exact, uint64_t seed) {
  DisjointSets sets(data.size());
  connect_exactly(data,
                  exact_search_is_quick(data.size(), data.width())
                      ? first_rows(data.size())
                      : connect_by_index(data, squared_radius, exact, seed, sets),
                  squared_radius, sets);
  return sets;
}

}  // namespace pgu
