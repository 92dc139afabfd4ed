#include "base/workers.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <utility>

namespace pgu {
namespace {

struct Abandoned {};

thread_local size_t this_thread = 0;
thread_local bool owner_in_task = false;

// Jobs often follow each other faster than a sleeping thread wakes.
template <class Condition>
void spin_briefly(const Condition& condition) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!condition() && std::chrono::steady_clock::now() < until) std::this_thread::yield();
}

}  // namespace

size_t Workers::current_thread() { return this_thread; }

bool Workers::in_task() { return this_thread != 0 || owner_in_task; }

Workers::~Workers() {
  if (helpers_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    abandoned_ = true;
    ++jobs_started_;
  }
  wake_helpers_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Workers::launch() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    while (helpers_.size() + 1 < threads_) helpers_.emplace_back(&Workers::serve, this, helpers_.size() + 1);
  } catch (const std::exception&) {
    threads_ = helpers_.size() + 1;  // The result does not depend on the number of threads.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Workers::start(size_t count, Task task) {
  if (helpers_.size() + 1 < threads_) launch();
  {
    const std::lock_guard lock(mutex_);
    task_ = std::move(task);
    count_ = count;
    next_ = 0;
    abandoned_ = false;
    open_ = true;
    ++jobs_started_;
  }
  wake_helpers_.notify_all();
}

void Workers::serve(size_t thread) {
  this_thread = thread;
  for (size_t seen = 0;;) {
    spin_briefly([&] { return jobs_started_ != seen; });
    std::unique_lock lock(mutex_);
    wake_helpers_.wait(lock, [&] { return jobs_started_ != seen; });
    if (stopping_) return;
    seen = jobs_started_;
    if (!open_) continue;
    ++active_;
    lock.unlock();

    std::exception_ptr failure;
    try {
      for (size_t index = next_++; index < count_; index = next_++) {
        checkpoint();
        task_(index, thread);
      }
    } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch)
      // Whoever abandoned the job reports why.
    } catch (...) {
      failure = std::current_exception();
    }

    lock.lock();
    if (failure && !failure_) {
      failure_ = std::move(failure);
      abandoned_ = true;
    }
    --active_;
    wake_owner_.notify_one();
  }
}

void Workers::finish(const std::function<void()>& poll, const std::function<void()>& first) {
  if (!task_) return;
  owner_in_task = true;
  try {
    first();
    for (size_t index = next_++; index < count_ && !abandoned_; index = next_++) {
      poll();
      task_(index, 0);
    }
    spin_briefly([&] { return active_ == 0; });
    while (active_ != 0) {
      poll();
      std::unique_lock lock(mutex_);
      wake_owner_.wait_for(lock, std::chrono::milliseconds(10), [&] { return active_ == 0; });
    }
  } catch (...) {
    abandoned_ = true;
    close_job();
    failure_ = nullptr;
    throw;
  }
  close_job();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workers::close_job() {
  std::unique_lock lock(mutex_);
  open_ = false;
  wake_owner_.wait(lock, [&] { return active_ == 0; });
  task_ = nullptr;
  owner_in_task = false;
}

void Workers::checkpoint() {
  if (paused_) {
    std::unique_lock lock(mutex_);
    ++parked_;
    wake_owner_.notify_one();
    wake_helpers_.wait(lock, [&] { return !paused_; });
    --parked_;
  }
  if (abandoned_) throw Abandoned();
}

void Workers::pause_for(const std::function<void()>& action) {
  const auto resume = [&] {
    const std::lock_guard lock(mutex_);
    paused_ = false;
    wake_helpers_.notify_all();
  };
  {
    std::unique_lock lock(mutex_);
    paused_ = true;
    wake_owner_.wait(lock, [&] { return parked_ == active_; });
  }
  try {
    action();
  } catch (...) {
    resume();
    throw;
  }
  resume();
}

}  // namespace pgu
