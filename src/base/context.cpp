#include "base/context.h"
#include "base/text.h"

namespace pgu {
namespace {

constexpr double kWorkToStartThreads = 4e6;
constexpr double kWorkToShare = 3e5;

}  // namespace

void Context::poll() {
  if (Workers::current_thread() != 0) {
    workers_.checkpoint();
  } else if (host_.wants_attention()) {
    workers_.pause_for([&] { host_.attend(phase_, progress_); });
  }
}

void Context::set_phase(const char* phase, double progress) {
  if (!Workers::in_task()) {
    phase_ = phase;
    pool_.set_purpose(phase);
    progress_ = progress;
  }
  poll();
}

void Context::set_pass(const char* phase, size_t pass) {
  set_phase(phase);
  numbered_phase_ = formatted("{}, pass {}", phase, pass);
  phase_ = numbered_phase_.c_str();
}

void Context::set_progress(double progress) {
  if (Workers::current_thread() == 0) progress_ = progress;
  poll();
}

void Context::notice(const std::string& topic, const std::string& message, const std::string& hint) {
  finish_background();
  host_.notice(topic, message, hint);
}

bool Context::worth_threads(double work) const {
  return !Workers::in_task() && work >= (threads_started_ ? kWorkToShare : kWorkToStartThreads) &&
         threads() > 1;
}

void Context::parallel_for(size_t count, double work, const Workers::Task& task,
                           const std::function<void()>& meanwhile) {
  if (count > 1 && worth_threads(work)) return run_shared(count, task, meanwhile);
  meanwhile();
  parallel_for(count, work, task);
}

void Context::run_shared(size_t count, Workers::Task task, const std::function<void()>& meanwhile) {
  finish_background();
  threads_started_ = true;
  workers_.start(count, std::move(task));
  workers_.finish([&] { poll(); }, meanwhile);
}

void Context::start_background(size_t count, double work, Workers::Task task) {
  finish_background();
  if (worth_threads(work)) {
    threads_started_ = true;
    workers_.start(count, std::move(task));
  } else {
    for (size_t index = 0; index < count; ++index) task(index, 0);
  }
}

void Context::prepare_pages() {
  if (threads() == 1) return;
  const std::span<std::byte> pages = pool_.upcoming_pages();
  if (!pages.empty())
    start_background(1, kWorkToStartThreads, [pages](size_t, size_t) { Slabs::fault_in(pages); });
}

void Context::finish_background() noexcept {
  workers_.finish([] {}, [] {});
}

}  // namespace pgu
