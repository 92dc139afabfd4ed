#pragma once

#include <map>
#include <memory>
#include <string>
#include <typeindex>

#include "base/host.h"
#include "base/memory.h"
#include "base/workers.h"

namespace pgu {

// The memory, threads and cancellation that fits share. Inside a task, only poll(), set_progress() and
// parallel_for() may be used.
class Context {
 public:
  Context(Host& host, size_t memory_limit, size_t threads)
      : host_(host), pool_(host, memory_limit), workers_(threads) {}

  MemoryPool& pool() { return pool_; }
  size_t threads() const { return workers_.threads(); }
  Reservation reserve(double bytes, const char* what) { return {pool_, bytes, what}; }

  // Throws if the query was cancelled. Cheap; call it at least every few milliseconds, from any thread.
  void poll();
  // Names the work for progress notices, and polls. `progress` runs from 0 to 1.
  void set_phase(const char* phase, double progress = 0);
  // Likewise, for one of several passes over the rows.
  void set_pass(const char* phase, size_t pass);
  // Also in a task, on any thread.
  void set_progress(double progress);
  void notice(const std::string& topic, const std::string& message, const std::string& hint);

  // Runs task(index, thread) for each index below `count`, with `thread` below threads(). `work` is a rough
  // count of operations in all; small jobs stay on this thread. Results must not depend on which thread ran a
  // task.
  template <class Task>
  void parallel_for(size_t count, double work, const Task& task) {
    const MemoryPool::Hold hold(pool_);
    if (count > 1 && worth_threads(work)) {
      run_shared(count, [&task, pool = Charging::current()](size_t index, size_t thread) {
        const Charging charging(pool);
        task(index, thread);
      });
      return;
    }
    for (size_t index = 0; index < count; ++index) {
      poll();
      task(index, Workers::current_thread());
    }
  }

  // Likewise, but this thread first runs `meanwhile`, which may use the pool. So the tasks must not charge
  // it.
  void parallel_for(size_t count, double work, const Workers::Task& task,
                    const std::function<void()>& meanwhile);

  // Starts a short job that goes on while the caller returns to its scan. It cannot be cancelled and must not
  // throw.
  void start_background(size_t count, double work, Workers::Task task);
  void finish_background() noexcept;
  // While rows pour in: has an idle helper fault in the pages that the next blocks will take.
  void prepare_pages();

  // One T for all who hold it at the same time.
  template <class T>
  std::shared_ptr<T> shared() {
    std::weak_ptr<void>& known = shared_[typeid(T)];
    auto object = std::static_pointer_cast<T>(known.lock());
    if (!object) known = object = std::make_shared<T>();
    return object;
  }

 private:
  bool worth_threads(double work) const;
  void run_shared(size_t count, Workers::Task task, const std::function<void()>& meanwhile = [] {});

  Host& host_;
  MemoryPool pool_;
  Workers workers_;
  std::map<std::type_index, std::weak_ptr<void>> shared_;
  bool threads_started_ = false;
  const char* phase_ = "reading rows";
  double progress_ = 0;
  std::string numbered_phase_;
};

}  // namespace pgu
