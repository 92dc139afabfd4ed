#include <csignal>

#include "unit/checks.h"

namespace pgu::test {
namespace {

constexpr double kMuchWork = 1e12;
constexpr size_t kThreads = 3;

// Gives each thread one task, by holding every task until all have begun.
void on_every_thread(Context& context, const std::function<void(size_t thread)>& task) {
  std::atomic<size_t> begun = 0;
  context.parallel_for(kThreads, kMuchWork, [&](size_t, size_t thread) {
    for (++begun; begun < kThreads; std::this_thread::yield()) context.poll();
    task(thread);
  });
}

void expect_runs_each_task_once(Context& context, size_t count) {
  std::vector<int> runs(count);
  context.parallel_for(count, kMuchWork, [&](size_t index, size_t) { ++runs[index]; });
  EXPECT_EQ(runs, std::vector<int>(count, 1));
}

TEST(Workers, RunEachTaskOnceInJobAfterJob) {
  Sandbox sandbox(kMiB, kThreads);
  for (size_t count = 0; count < 200; ++count) expect_runs_each_task_once(sandbox.context, count);
}

TEST(Workers, SmallAndNestedJobsStayOnTheirThread) {
  Sandbox sandbox(kMiB, kThreads);
  const auto expect_stays = [&](double work) {
    const std::thread::id caller = std::this_thread::get_id();
    sandbox.context.parallel_for(1000, work,
                                 [&](size_t, size_t) { EXPECT_EQ(std::this_thread::get_id(), caller); });
  };
  expect_stays(1000);
  on_every_thread(sandbox.context, [&](size_t) { expect_stays(kMuchWork); });
}

TEST(Workers, OnlyTheOwnerTakesSignals) {
  Sandbox sandbox(kMiB, kThreads);
  std::vector<int> blocked(kThreads, -1);
  on_every_thread(sandbox.context, [&](size_t thread) {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    blocked[thread] = sigismember(&mask, SIGUSR1);
  });
  EXPECT_EQ(blocked, (std::vector{0, 1, 1}));
}

TEST(Workers, AFailureOnAnyThreadReachesTheOwner) {
  Sandbox sandbox(kMiB, kThreads);
  for (size_t failing = 0; failing < kThreads; ++failing) {
    EXPECT_FAULT(
        on_every_thread(sandbox.context, [&](size_t thread) { require_finite(thread == failing ? NAN : 0); }),
        kOutOfRange);
    expect_runs_each_task_once(sandbox.context, 50);
  }
}

TEST(Workers, ACancelStopsHelpersThatWouldNeverFinish) {
  Sandbox sandbox(kMiB, kThreads);
  const auto endless_on_helpers = [&](size_t thread) {
    if (thread == 0) sandbox.host.cancel_at_poll = sandbox.host.polls + 2;
    // NOLINTNEXTLINE(bugprone-infinite-loop): only the poll's exception ends it.
    for (; thread != 0; std::this_thread::yield()) sandbox.context.poll();
  };
  EXPECT_THROW(on_every_thread(sandbox.context, endless_on_helpers), Cancelled);
  expect_runs_each_task_once(sandbox.context, 50);
}

TEST(Workers, HelpersAreParkedWhileTheHostAttends) {
  struct WatchingHost : TestHost {
    void attend(const char*, double) override {
      std::this_thread::yield();
      EXPECT_EQ(working, 0);
    }
    std::atomic<int> working = 0;
  } host;
  host.attends_every_poll = true;
  Context context(host, kMiB, kThreads);
  on_every_thread(context, [&](size_t) {
    for (int step = 0; step < 20; ++step, context.poll()) {
      ++host.working;
      std::this_thread::yield();
      --host.working;
    }
  });
}

TEST(Workers, ABackgroundJobEndsBeforeTheNextJobStarts) {
  Sandbox sandbox(kMiB, kThreads);
  std::vector<int> values(500);
  for (int round = 0; round < 20; ++round) {
    sandbox.context.start_background(values.size(), kMuchWork,
                                     [&](size_t index, size_t) { values[index] += 1; });
    sandbox.context.parallel_for(values.size(), kMuchWork, [&](size_t index, size_t) { values[index] *= 2; });
  }
  EXPECT_EQ(values, std::vector<int>(values.size(), (1 << 21) - 2));
}

}  // namespace
}  // namespace pgu::test
