// A fit that fails at any point leaks nothing, and leaves its context fit for the next one.

#include "labels/rules.h"
#include "unit/checks.h"
#include "unit/failing_allocator.h"
#include "unit/method_cases.h"
#include "unit/partitions.h"

namespace pgu::test {
namespace {

using Job = std::function<std::string(Context&)>;

// Each of these runs the job with its fault at the given point, and returns false if it has no such point.
using Injection = bool (*)(Sandbox& sandbox, const Job& job, size_t point, const std::string& expected);

bool fail_allocation(Sandbox& sandbox, const Job& job, size_t point, const std::string& expected) {
  std::optional<FailingAllocation> failure(point);
  try {
    const std::string bytes = job(sandbox.context);
    const bool happened = failure->happened();
    failure.reset();
    // Some failures can be worked around, but none may change the result.
    EXPECT_TRUE(same_bytes(bytes, expected));
    return happened;
  } catch (const std::bad_alloc&) {
    return true;
  }
}

bool refuse_memory(Sandbox& sandbox, const Job& job, size_t point, const std::string& expected) {
  const size_t left = 256 * point;
  const Reservation taken =
      sandbox.context.reserve(static_cast<double>(sandbox.context.pool().available() - left), "others");
  const std::optional<Fault> fault =
      fault_of([&] { EXPECT_TRUE(same_bytes(job(sandbox.context), expected)); });
  EXPECT_EQ(fault.value_or(Fault::kMemorySetting), Fault::kMemorySetting);
  return fault.has_value();
}

template <class Failure, auto kCalls, size_t TestHost::* kFailAt>
bool fail_host_call(Sandbox& sandbox, const Job& job, size_t point, const std::string& /*expected*/) {
  TestHost& host = sandbox.host;
  host.*kFailAt = host.*kCalls + point;
  bool thrown = false;
  try {
    job(sandbox.context);
  } catch (const Failure&) {
    thrown = true;
  }
  EXPECT_EQ(thrown, host.*kCalls >= host.*kFailAt) << "the failure was swallowed";
  host.*kFailAt = 0;
  return thrown;
}

constexpr Injection kCancel = fail_host_call<Cancelled, &TestHost::polls, &TestHost::cancel_at_poll>;
constexpr Injection kFailWrite = fail_host_call<SpillFailed, &TestHost::writes, &TestHost::fail_at_write>;
constexpr Injection kFailRead = fail_host_call<SpillFailed, &TestHost::reads, &TestHost::fail_at_read>;

struct Trial {
  size_t memory = 256 * kMiB;
  size_t threads = 1;
  double growth = 1;  // above 1, later points are tried ever more sparsely
};

void expect_survives(Injection inject, const Job& job, Trial trial = {}) {
  Sandbox plain;
  const std::string expected = job(plain.context);
  SCOPED_TRACE("");  // GoogleTest keeps what it allocates for the first trace.
  const ptrdiff_t live_before = live_allocations();
  {
    Sandbox sandbox(trial.memory, trial.threads);
    size_t point = 1;
    for (; inject(sandbox, job, point, expected); point = static_cast<size_t>(point * trial.growth) + 1) {
      ASSERT_EQ(sandbox.context.pool().used(), 0U) << "after a fault at point " << point;
      ASSERT_FALSE(testing::Test::HasFailure()) << "at point " << point;
    }
    EXPECT_GT(point, 1U) << "no fault was injected";
    EXPECT_TRUE(same_bytes(job(sandbox.context), expected));
  }
  EXPECT_EQ(live_allocations(), live_before);
}

Job fitting(const FitCall& call, const Table& table) {
  return [call, table](Context& context) { return fit_bytes(context, call, table); };
}

class FaultsInEveryMethod : public testing::TestWithParam<MethodCase> {
 protected:
  static Job small_fit() {
    FitCall call = GetParam().call;
    if (GetParam().method().takes("max_iter")) call.options.emplace_back("max_iter", 4);
    return fitting(call, mixed_table(24, 1));
  }
};

INSTANTIATE_TEST_SUITE_P(, FaultsInEveryMethod, testing::ValuesIn(method_cases()),
                         testing::PrintToStringParamName());

TEST_P(FaultsInEveryMethod, EachAllocation) { expect_survives(fail_allocation, small_fit()); }

TEST_P(FaultsInEveryMethod, EachBudgetThatIsTooSmall) {
  expect_survives(refuse_memory, small_fit(), {.growth = 1.05});
}

TEST_P(FaultsInEveryMethod, EachPoll) { expect_survives(kCancel, small_fit()); }

TEST_P(FaultsInEveryMethod, EachUseOfTheTemporaryFile) {
  for (const Injection inject : {kFailWrite, kFailRead}) expect_survives(inject, small_fit(), {.memory = 0});
}

TEST(Faults, WhileMergingSketchesAndFittingFromThem) {
  const std::vector<std::string> sketches = {fit_bytes({"sketch"}, mixed_table(5, 1)),
                                             fit_bytes({"sketch"}, mixed_table(30, 2))};
  for (const FitCall& call :
       {FitCall{"sketch", std::nullopt, {{"rows", 8}}}, FitCall{"pca", 2}, FitCall{"kmeans", 2}}) {
    SCOPED_TRACE(call.method);
    const Job job = [&](Context& context) { return fit_sketches(context, call, sketches); };
    for (const Injection inject : {fail_allocation, kCancel, kFailWrite, kFailRead})
      expect_survives(inject, job, {.memory = 0});
  }
}

std::array<Job, 2> window_jobs(const Table& table, double radius) {
  return {[table](Context& context) { return std::format("{}", neighbor_lists(context, table, 2)); },
          [=](Context& context) { return std::format("{}", duplicate_groups(context, table, radius)); }};
}

TEST(Faults, WhileSearchingForRules) {
  const Table table = mixed_table(40, 1);
  const Job job = [&](Context& context) {
    const Charging charging(&context.pool());
    rules::Rules finder(context, {{"age"}, {"spend"}});
    for (size_t i = 0; i < table.rows(); ++i) finder.add(table.values[i]);
    return finder.result(3).front().sql;
  };
  for (const Injection inject : {fail_allocation, refuse_memory, kCancel, kFailWrite, kFailRead})
    expect_survives(inject, job, {.memory = 0, .growth = 1.02});
}

TEST(Faults, InWindowFunctions) {
  for (const Job& job : window_jobs(mixed_table(24, 1), 1)) {
    for (const Injection inject : {fail_allocation, refuse_memory, kCancel}) expect_survives(inject, job);
  }
}

TEST(Faults, WhileAnIndexIsBuiltAndSearched) {
  for (const Job& job : window_jobs(point_table(blobs(9900, 10, 40, 1)), 1)) {
    for (const Injection inject : {kCancel, kFailWrite, kFailRead})
      expect_survives(inject, job, {.memory = 64 * kKiB, .threads = 3, .growth = 2.5});
  }
}

TEST(Faults, WhileDecodingAModelGivenAsInit) {
  const Table table = mixed_table(24, 1);
  expect_survives(fail_allocation,
                  fitting({"kmeans", std::nullopt, {{"init", fit_bytes({"gmm", 2}, table)}}}, table));
}

TEST(Faults, WhileThreadsRun) {
  const Table tall = point_table(blobs(9000, 48, 3, 1));
  const Table wide = point_table(blobs(600, 130, 3, 1));
  const FitCall mixture{"gmm", 2, {{"max_iter", 2}, {"restarts", 1}}};
  for (const Job& job : {fitting({"kmeans", 3}, tall), fitting(mixture, wide), fitting({"pca", 20}, wide)}) {
    for (const Injection inject : {kCancel, fail_allocation, kFailWrite})
      expect_survives(inject, job, {.memory = 64 * kKiB, .threads = 3, .growth = 1.4});
  }
}

}  // namespace
}  // namespace pgu::test
