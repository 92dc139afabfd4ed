#include "rows/pass.h"

namespace pgu {

void run_pass(Context& context, const Pass& pass, size_t task_rows, const PassSteps<RowRange>& steps) {
  const size_t slot_bytes = pass.partial_bytes + task_rows * pass.partial_bytes_per_row;
  const size_t affordable = context.pool().available() / 2 / (slot_bytes + 1);
  const size_t wanted = context.threads() * (context.threads() == 1 || slot_bytes > 2 * kMiB ? 1 : 4);
  const size_t rows = pass.rows - std::min(pass.skipped, pass.rows);
  const size_t slots = std::max<size_t>(std::min({wanted, affordable, divide_up(rows, task_rows)}), 1);
  context.pool().make_room(slots * slot_bytes);
  steps.prepare(slots);
  for (size_t wave = pass.skipped; wave < pass.rows; wave += slots * task_rows) {
    if (wave > 0) context.set_progress(static_cast<double>(wave) / static_cast<double>(pass.rows));
    const size_t end = std::min(wave + slots * task_rows, pass.rows);
    const size_t tasks = divide_up(end - wave, task_rows);
    context.parallel_for(tasks, static_cast<double>(rows) * pass.work_per_row, [&](size_t slot, size_t) {
      const size_t start = wave + slot * task_rows;
      const size_t task_end = std::min(start + task_rows, end);
      for (size_t first = start; first < task_end; first += pass.tile_rows) {
        context.poll();
        steps.visit(slot, {first, std::min(pass.tile_rows, task_end - first), first == start});
      }
    });
    for (size_t slot = 0; slot < tasks; ++slot) steps.finish(slot);
  }
}

}  // namespace pgu
