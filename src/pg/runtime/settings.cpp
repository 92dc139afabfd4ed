#include "pg/runtime/settings.h"

#include <sched.h>

#include "base/product_limits.h"
#include "kernels/simd.h"
#include "pg/runtime/postgres_api.h"

namespace pgu::pg {
namespace {

constexpr int kDefaultMemoryKilobytes = 256 * 1024;
constexpr int kDefaultProgressMilliseconds = 10000;

int memory_kilobytes = kDefaultMemoryKilobytes;
int threads = 0;
int simd_limit = 0;
int progress_milliseconds = kDefaultProgressMilliseconds;

// In the order of kernels::SimdLimit.
constexpr config_enum_entry kSimdLimits[] = {
    {"best", 0, false}, {"avx2", 1, false}, {"sse4", 2, false}, {"none", 3, false}, {}};

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

void define_settings() {
  DefineCustomIntVariable("pg_unsupervised.work_mem", "Memory for all fits of one query in one process.",
                          "State past it goes to a temporary file.", &memory_kilobytes,
                          kDefaultMemoryKilobytes, 64, MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, nullptr,
                          nullptr, nullptr);
  DefineCustomIntVariable("pg_unsupervised.threads", "Threads for one fit.",
                          "0 means max_parallel_workers_per_gather + 1.", &threads, 0, 0, 1024, PGC_USERSET,
                          0, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("pg_unsupervised.progress", "Time between progress notices of a long fit.",
                          "-1 turns them off.", &progress_milliseconds, kDefaultProgressMilliseconds, -1,
                          INT_MAX, PGC_USERSET, GUC_UNIT_MS, nullptr, nullptr, nullptr);
  DefineCustomEnumVariable(
      "pg_unsupervised.simd", "The widest instruction set to use, for tests and benchmarks.",
      "SHOW gives the one in use.", &simd_limit, 0, kSimdLimits, PGC_SUSET, 0, nullptr,
      [](int limit, void*) { kernels::limit_simd(static_cast<kernels::SimdLimit>(limit)); },
      kernels::simd_name);
  MarkGUCPrefixReserved("pg_unsupervised");
}

}  // namespace

size_t memory_setting() { return std::max(static_cast<size_t>(memory_kilobytes) * kKiB, kMiB); }

size_t thread_setting() {
  if (IsParallelWorker()) return 1;
  const int wanted = threads == 0 ? max_parallel_workers_per_gather + 1 : threads;
  return static_cast<size_t>(std::max(std::min({wanted, usable_cores(), max_worker_processes}), 1));
}

int progress_setting() { return progress_milliseconds; }

}  // namespace pgu::pg

extern "C" {

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init() { pgu::pg::define_settings(); }  // NOLINT(bugprone-reserved-identifier)
}
