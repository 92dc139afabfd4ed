#include "pg/runtime/query.h"

#include <ctime>

#include "base/error.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/settings.h"
#include "pg/runtime/spill_file.h"

namespace pgu::pg {
namespace {

int64_t milliseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void send_notice(const std::string& message, const std::string& hint) {
  const char* message_text = to_server_text(message);
  const char* hint_text = hint.empty() ? nullptr : to_server_text(hint);
  call_postgres([&] {
    ereport(NOTICE, (errmsg("%s", message_text), hint_text != nullptr ? errhint("%s", hint_text) : 0));
  });
}

}  // namespace

class Runtime final : public Host {
 public:
  static std::shared_ptr<Runtime> shared() {
    static std::weak_ptr<Runtime> living;
    std::shared_ptr<Runtime> runtime = living.lock();
    if (!runtime) living = runtime = std::make_shared<Runtime>();
    runtime->context.pool().set_limit(memory_setting());
    return runtime;
  }
  Runtime() : context(*this, memory_setting(), thread_setting()) {}
  Runtime(Runtime&&) = delete;
  ~Runtime() override { close_spill_file(); }

  bool wants_attention() override {
    return (InterruptPending != 0 && InterruptHoldoffCount == 0) || report_is_due();
  }

  void attend(const char* phase, double progress) override {
    check_interrupts();
    if (!report_is_due()) return;
    current->last_report_ = milliseconds_now();
    // A phase may go through the rows several times. Its share is left out until it passes the last one
    // shown.
    if (std::exchange(shown_phase_, phase) != phase) shown_progress_ = 0;
    if (progress < shown_progress_) progress = 0;
    shown_progress_ = std::max(shown_progress_, progress);
    send_notice(formatted("fit in progress: {}{} ({} s so far)", phase,
                          progress > 0 ? formatted(", {}%", std::floor(100 * progress)) : "",
                          (current->last_report_ - current->started_) / 1000),
                "");
  }

  void notice(const std::string& topic, const std::string& message, const std::string& hint) override {
    if (current->topics_.insert(topic).second) send_notice(message, hint);
  }

  void write_spill(uint64_t offset, const std::byte* data, size_t bytes) override {
    write_spill_file(offset, data, bytes);
  }
  void read_spill(uint64_t offset, std::byte* data, size_t bytes) override {
    read_spill_file(offset, data, bytes);
  }

  Context context;
  Query* current = nullptr;
  std::map<const EState*, std::weak_ptr<Query>> queries;

 private:
  bool report_is_due() const {
    return progress_setting() >= 0 && !IsParallelWorker() &&
           milliseconds_now() - current->last_report_ >= std::max(progress_setting(), 1);
  }

  std::string shown_phase_;
  double shown_progress_ = 0;
};

std::shared_ptr<Query> Query::of(FunctionCallInfo fcinfo) {
  aggregate_memory(fcinfo);
  const EState* executor = reinterpret_cast<const PlanState*>(fcinfo->context)->state;
  const std::shared_ptr<Runtime> runtime = Runtime::shared();
  std::weak_ptr<Query>& known = runtime->queries[executor];
  std::shared_ptr<Query> query = known.lock();
  if (!query) known = query = std::make_shared<Query>(executor);
  return query;
}

Query::Query(const EState* executor)
    : executor_(executor),
      runtime_(Runtime::shared()),
      context_(&runtime_->context),
      current_(&runtime_->current),
      started_(milliseconds_now()),
      last_report_(started_) {}

Query::~Query() { runtime_->queries.erase(executor_); }

MemoryContext aggregate_memory(FunctionCallInfo fcinfo) {
  MemoryContext memory = nullptr;
  if (AggCheckCallContext(fcinfo, &memory) != 0) return memory;
  throw Error(Fault::kUnsupported, "expected a call from an aggregate, got a direct call",
              "Call the aggregate itself.");
}

void check_interrupts() {
  if (unlikely(InterruptPending != 0)) call_postgres([] { CHECK_FOR_INTERRUPTS(); });
}

}  // namespace pgu::pg
