#pragma once

#include "neighbors/cell_index.h"
#include "neighbors/shortlists.h"

namespace pgu {

struct CellQuery {
  size_t candidates;        // the most on a shortlist
  size_t scan;              // about how many rows to compare each with, those of its nearest cells
  float bound = HUGE_VALF;  // on the estimate of a squared distance
  // By position, if not empty: which rows search, and sets whose members pass over each other.
  std::span<const uint8_t> searches;
  std::span<const uint32_t> sets;
};

// For each position, the others with the least estimates. Without a bound, lists are full if there are enough
// rows.
Shortlists search_cells(Context& context, const CellIndex& index, const CellQuery& query);

}  // namespace pgu
