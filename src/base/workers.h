#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pgu {

// Helper threads that share numbered tasks with their owner. They start at the first job, with signals
// blocked.
class Workers {
 public:
  using Task = std::function<void(size_t index, size_t thread)>;

  // `threads` counts the owner.
  explicit Workers(size_t threads) : threads_(threads) {}
  Workers(Workers&&) = delete;
  ~Workers();

  size_t threads() const { return threads_; }
  // 0 for the owner.
  static size_t current_thread();
  // True while the calling thread runs a task of a job.
  static bool in_task();

  // Helpers begin at once. `task` lives until finish().
  void start(size_t count, Task task);
  // Runs `first`, then takes part in the job until it is done, calling `poll` between tasks. Rethrows the
  // first failure.
  void finish(const std::function<void()>& poll, const std::function<void()>& first);

  // On a helper: waits out a pause, and unwinds if the job was abandoned.
  void checkpoint();
  // On the owner: runs `action` while no helper runs.
  void pause_for(const std::function<void()>& action);

 private:
  void launch();
  void serve(size_t thread);
  void close_job();

  size_t threads_;
  std::vector<std::thread> helpers_;
  Task task_;
  size_t count_ = 0;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> jobs_started_ = 0;
  std::atomic<size_t> active_ = 0;
  std::atomic<bool> paused_ = false;
  std::atomic<bool> abandoned_ = false;

  std::mutex mutex_;
  std::condition_variable wake_helpers_;
  std::condition_variable wake_owner_;
  size_t parked_ = 0;
  bool open_ = false;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace pgu
