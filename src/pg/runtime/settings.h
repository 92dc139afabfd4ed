#pragma once

#include <cstddef>

namespace pgu::pg {

size_t memory_setting();
// After the caps by cores and by max_worker_processes.
size_t thread_setting();
// In milliseconds; negative for no notices.
int progress_setting();

}  // namespace pgu::pg
