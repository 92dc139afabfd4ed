#include "neighbors/cell_search.h"

#include <bit>

#include "kernels/codes.h"
#include "kernels/product.h"
#include "neighbors/tuning.h"

namespace pgu {
namespace {

using namespace neighbor_tuning;
using kernels::kCodePanel;
using kernels::kCodeQueries;
using Cell = CellIndex::Cell;

// Consecutive positions in one cell.
struct Task {
  uint32_t cell;
  uint32_t first;
  uint32_t count;
};

// The candidates of one row. Twice as many as are wanted may pile up, which costs less than keeping a heap.
struct Seeker {
  uint32_t position;
  float bound;
  float reach = HUGE_VALF;  // the distance of the farthest center that it probes
  uint32_t found = 0;
  uint64_t* candidates;  // an estimate above a position, so that they order as integers

  void add(float estimate, uint32_t other, size_t wanted) {
    candidates[found++] = uint64_t{std::bit_cast<uint32_t>(estimate > 0 ? estimate : 0.F)} << 32 | other;
    if (found == 2 * wanted) keep_best(wanted);
  }
  void keep_best(size_t wanted) {
    if (found <= wanted) return;
    std::nth_element(candidates, candidates + wanted - 1, candidates + found);
    found = static_cast<uint32_t>(wanted);
    bound = std::bit_cast<float>(static_cast<uint32_t>(candidates[wanted - 1] >> 32));
  }
};

// A row of the task is its center plus a code q. A row of another cell is that center, less a shift w, plus a
// code p. Their squared distance is |q + w|² + (|p|² - 2 w·p) - 2 q·p, and only the last term is new for each
// pair.
class TaskSearch {
 public:
  TaskSearch(Context& context, const CellIndex& index, const CellQuery& query, Task task)
      : context_(context), index_(index), query_(query), task_(task) {}

  void run(uint32_t* lists) {
    std::fill_n(lists, task_.count * query_.candidates, Shortlists::kNone);
    start_seekers();
    if (seekers_.empty()) return;
    choose_cells();
    for (size_t n = 0; n < near_cells_.size(); ++n) probe(n);
    for (Seeker& seeker : seekers_) {
      seeker.keep_best(query_.candidates);
      std::transform(seeker.candidates, seeker.candidates + seeker.found,
                     lists + (seeker.position - task_.first) * query_.candidates,
                     [](uint64_t candidate) { return static_cast<uint32_t>(candidate); });
    }
  }

 private:
  size_t depth() const { return index_.depth(); }

  void start_seekers() {
    for (uint32_t position = task_.first; position < task_.first + task_.count; ++position) {
      if (query_.searches.empty() || query_.searches[position] != 0)
        seekers_.push_back({.position = position, .bound = query_.bound});
    }
    const Cell& cell = index_.cells[task_.cell];
    candidates_ = {seekers_.size(), 2 * query_.candidates};
    codes_ = {seekers_.size(), depth()};
    for (size_t s = 0; s < seekers_.size(); ++s) {
      seekers_[s].candidates = candidates_[s];
      const int8_t* code =
          &index_.codes[cell.codes + kernels::code_offset(seekers_[s].position - cell.first, 0, depth())];
      for (size_t j = 0; j < depth(); j += 2) std::copy_n(code + j * kCodePanel, 2, codes_[s] + j);
    }
  }

  void shift_to(uint32_t cell, float* shift) const {
    std::transform(index_.centers[task_.cell], index_.centers[task_.cell + 1], index_.centers[cell], shift,
                   std::minus());
  }

  void list_near_cells(size_t wanted) {
    Array<float> shift(depth());
    for (uint32_t c = 0; c < index_.cells.size(); ++c) {
      if (index_.cells[c].count == 0) continue;
      shift_to(c, shift.data());
      near_cells_.emplace_back(kernels::squared_length(shift.data(), depth()), c);
    }
    std::ranges::sort(near_cells_);
    size_t kept = 0;
    for (size_t rows = 0; kept < near_cells_.size() && (kept < wanted || rows <= query_.scan); ++kept)
      rows += index_.cells[near_cells_[kept].second].count;
    near_cells_.resize(kept);
  }

  void choose_cells() {
    const size_t probes =
        divide_up(std::min(query_.scan, index_.size()) * index_.cells.size(), index_.size());
    list_near_cells(kCellsPerProbe * probes);
    const size_t count = near_cells_.size();
    shifts_ = {count, depth()};
    for (size_t n = 0; n < count; ++n) shift_to(near_cells_[n].second, shifts_[n]);
    MatrixOf<float> offsets(seekers_.size(), depth());
    for (size_t s = 0; s < seekers_.size(); ++s) {
      for (size_t j = 0; j < depth(); ++j) offsets[s][j] = index_.scales[seekers_[s].position] * codes_[s][j];
    }
    // An odd number of cache lines, so that a column does not crowd into a few of the cache's sets.
    along_ = {seekers_.size(), PanelsView<float>::padded(count) + PanelsView<float>::kWidth};
    kernels::dot_products(offsets.data(), seekers_.size(), depth(),
                          Panels<float>::of_rows(shifts_.data(), count, depth()).view(), along_.data(),
                          along_.columns());
    if (probes >= count) return;
    Array<float> distances(count);
    for (size_t s = 0; s < seekers_.size(); ++s) {
      for (size_t n = 0; n < count; ++n) distances[n] = center_distance(s, n);
      std::ranges::nth_element(distances, distances.begin() + probes - 1);
      seekers_[s].reach = distances[probes - 1];
    }
  }

  // |q + w|² - |q|²
  float center_distance(size_t s, size_t n) const { return 2 * along_[s][n] + near_cells_[n].first; }

  void multiply(const std::array<const int16_t*, kCodeQueries>& queries, const Cell& cell) {
    kernels::code_products(queries.data(), &index_.codes[cell.codes], &index_.scales[cell.first], cell.count,
                           depth(), products_.data(), products_.size() / kCodeQueries);
  }

  // Sets the terms of the cell's rows, and returns the largest w·p.
  float prepare_cell(size_t n, const Cell& cell) {
    const size_t padded = round_up(cell.count, kCodePanel);
    if (terms_.size() < padded) {
      terms_.resize(padded);
      selected_.resize(padded);
      products_.resize(kCodeQueries * padded);
    }
    Array<int16_t> shift(depth());
    const float scale = kernels::round_to_whole(shifts_[n], depth(), INT16_MAX, shift.data()).scale;
    multiply({shift.data(), shift.data(), shift.data(), shift.data()}, cell);
    for (size_t p = 0; p < cell.count; ++p)
      terms_[p] = index_.terms[cell.first + p] - 2 * scale * products_[p];
    return scale * std::ranges::max(std::span(products_).first(cell.count));
  }

  void probe(size_t n) {
    context_.poll();
    const auto [squared_shift, cell_number] = near_cells_[n];
    const Cell& cell = index_.cells[cell_number];
    probing_.clear();
    for (uint32_t s = 0; s < seekers_.size(); ++s) {
      const Seeker& seeker = seekers_[s];
      const bool is_short = seeker.bound == HUGE_VALF && seeker.found < query_.candidates;
      if (is_short || center_distance(s, n) <= seeker.reach) probing_.push_back(s);
    }
    if (probing_.empty()) return;

    // Along w, all of the cell lies beyond a plane. That rules it out for seekers that are far from the
    // plane.
    const float farthest = prepare_cell(n, cell);
    const float inverse_shift = squared_shift > 1e-30F ? 1 / std::sqrt(squared_shift) : 0;
    const float slack = CellIndex::kSearchError * squared_shift;
    std::erase_if(probing_, [&](uint32_t s) {
      const float gap = std::max((along_[s][n] + squared_shift - farthest) * inverse_shift, 0.F);
      return gap * gap + index_.biases[seekers_[s].position] + cell.least_bias - slack > seekers_[s].bound;
    });

    for (size_t first = 0; first < probing_.size(); first += kCodeQueries) {
      if (first % 64 == 60) context_.poll();
      const size_t count = std::min(kCodeQueries, probing_.size() - first);
      std::array<const int16_t*, kCodeQueries> queries{};
      for (size_t q = 0; q < kCodeQueries; ++q) queries[q] = codes_[probing_[first + std::min(q, count - 1)]];
      multiply(queries, cell);
      for (size_t q = 0; q < count; ++q) {
        const uint32_t s = probing_[first + q];
        const float own = index_.terms[seekers_[s].position] + center_distance(s, n) - slack;
        offer(seekers_[s], own, cell, &products_[q * terms_.size()]);
      }
    }
  }

  void offer(Seeker& seeker, float own_term, const Cell& cell, const float* products) {
    const float factor = -2 * index_.scales[seeker.position];
    const size_t count = kernels::select_below(terms_.data(), factor, products, cell.count,
                                               seeker.bound - own_term, selected_.data());
    for (const uint32_t p : std::span(selected_).first(count)) {
      const uint32_t other = cell.first + p;
      const float estimate = own_term + (terms_[p] + factor * products[p]);
      if (estimate >= seeker.bound || other == seeker.position) continue;
      if (!query_.sets.empty() && query_.sets[other] == query_.sets[seeker.position]) continue;
      seeker.add(estimate, other, query_.candidates);
    }
  }

  Context& context_;
  const CellIndex& index_;
  const CellQuery& query_;
  Task task_;
  Array<Seeker> seekers_;
  MatrixOf<uint64_t> candidates_;
  MatrixOf<int16_t> codes_;
  Array<std::pair<float, uint32_t>> near_cells_;  // |w|² and the cell, nearest first
  MatrixOf<float> shifts_;
  MatrixOf<float> along_;  // q·w, by seeker and near cell
  // For the cell that is being probed.
  Array<uint32_t> probing_;
  Array<float> terms_;
  Array<float> products_;
  Array<uint32_t> selected_;
};

}  // namespace

Shortlists search_cells(Context& context, const CellIndex& index, const CellQuery& query) {
  context.set_phase("finding neighbors");
  Shortlists shortlists(context, query.candidates);
  Array<Task> wave;
  const auto wave_rows = [&] { return size_t{wave.back().first + wave.back().count - wave.front().first}; };
  const auto run_wave = [&] {
    context.set_progress(static_cast<double>(wave.front().first) / static_cast<double>(index.size()));
    const double work = static_cast<double>(wave_rows() * index.depth()) * static_cast<double>(query.scan);
    shortlists.append(wave_rows(), [&](uint32_t* lists) {
      context.parallel_for(wave.size(), work, [&](size_t t, size_t) {
        TaskSearch(context, index, query, wave[t])
            .run(lists + (wave[t].first - wave[0].first) * query.candidates);
      });
    });
    wave.clear();
  };
  for (uint32_t c = 0; c < index.cells.size(); ++c) {
    const Cell& cell = index.cells[c];
    const size_t parts = divide_up(cell.count, kTaskRows);
    for (size_t part = 0; part < parts; ++part) {
      const auto start = [&](size_t at) {
        return static_cast<uint32_t>(cell.first + cell.count * at / parts);
      };
      wave.push_back({c, start(part), start(part + 1) - start(part)});
      if (wave_rows() * query.candidates >= kWaveEntries) run_wave();
    }
  }
  if (!wave.empty()) run_wave();
  return shortlists;
}

}  // namespace pgu
