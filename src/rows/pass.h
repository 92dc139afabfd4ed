#pragma once

#include "base/context.h"
#include "base/matrix.h"

namespace pgu {

// How to go through stored rows. Tiles and tasks are cut by row number alone, so sums over them do not depend
// on threads or memory.
struct Pass {
  size_t rows = SIZE_MAX;            // a prefix
  size_t skipped = 0;                // at its start
  double work_per_row = 0;           // beyond reading it
  size_t partial_bytes = 0;          // the memory of one task's result
  size_t partial_bytes_per_row = 0;  // beyond that, for each row of the task
  size_t tile_rows = 0;              // 0 for a size that stays in the cache
  bool as_scored = false;  // Gaps are filled as a scorer fills them, and not by draws; see GapModel::Fill.
};

// At most `most`, and few enough that a tile ends soon after a cancel.
inline size_t tile_rows_for(double work_per_row, size_t most) {
  return std::min(most, round_up(static_cast<size_t>(2e8 / (work_per_row + 1)) + 1, 16));
}

template <class Tile>
struct PassSteps {
  std::function<void(size_t slots)> prepare;
  // On any thread. A slot serves one task at a time, and gets its tiles in order.
  std::function<void(size_t slot, Tile tile)> visit;
  // On the calling thread, in the order of the tasks.
  std::function<void(size_t slot)> finish;
};

struct RowRange {
  size_t first;
  size_t count;
  bool starts_task;
};

// Runs as many tasks of `task_rows` at a time as the threads and the memory allow. `pass` gives the rows and
// the tiles exactly.
void run_pass(Context& context, const Pass& pass, size_t task_rows, const PassSteps<RowRange>& steps);

}  // namespace pgu
