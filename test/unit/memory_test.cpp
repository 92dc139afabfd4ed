#include "base/memory.h"

#include <deque>

#include "unit/checks.h"

namespace pgu::test {
namespace {

// A block that knows what it should hold.
struct FilledBlock {
  FilledBlock(MemoryPool& pool, size_t bytes, uint8_t mark) : block(pool, bytes), mark(mark) {
    std::memset(block.extend(bytes), mark, bytes);
    block.seal();
  }
  void rewrite(uint8_t new_mark) {
    std::memset(Pin(block, Pin::kWrite).data(), mark = new_mark, block.size());
  }
  bool intact() {
    const Pin pin(block);
    return std::count(pin.data<uint8_t>(), pin.data<uint8_t>() + block.size(), mark) ==
           static_cast<ptrdiff_t>(block.size());
  }

  Block block;
  uint8_t mark;
};

TEST(MemoryPool, BlocksKeepTheirBytesThroughRandomUse) {
  TestHost host;
  MemoryPool pool(host, 256 * kKiB);
  Random random(1);
  std::vector<std::optional<FilledBlock>> blocks(40);
  for (int step = 0; step < 3000; ++step) {
    std::optional<FilledBlock>& block = blocks[random.below(blocks.size())];
    const auto mark = static_cast<uint8_t>(step);
    if (!block) block.emplace(pool, step % 2 == 0 ? 1 + random.below(70000) : Slabs::kPieceBytes, mark);
    ASSERT_TRUE(block->intact()) << "step " << step;
    if (step % 3 == 0) block->rewrite(mark);
    if (step % 5 == 0) block.reset();
    ASSERT_LE(pool.used(), pool.limit() + 2 * sizeof(Block)) << "more than a new block's bookkeeping";
  }
  EXPECT_GT(host.reads, 1000U);
  EXPECT_LT(host.file.size(), 2 * blocks.size() * 70000) << "freed parts of the file are not used again";
  blocks.clear();
  EXPECT_EQ(pool.used(), 0U);
}

TEST(MemoryPool, WritesAnUnchangedBlockOnce) {
  TestHost host;
  MemoryPool pool(host, 4 * kKiB);
  std::deque<FilledBlock> blocks;
  for (uint8_t i = 0; i < 10; ++i) blocks.emplace_back(pool, 3000, i);
  for (int pass = 0; pass < 3; ++pass) {
    for (FilledBlock& block : blocks) EXPECT_TRUE(block.intact());
  }
  EXPECT_EQ(host.writes, blocks.size());
}

TEST(MemoryPool, AReservationEvictsAllButPinnedBlocks) {
  TestHost host;
  MemoryPool pool(host, 100 * kKiB);
  FilledBlock pinned(pool, 30 * kKiB, 1);
  FilledBlock loose(pool, 60 * kKiB, 2);
  const Pin pin(pinned.block);
  const Reservation memory(pool, 80 * kKiB, "a test");
  EXPECT_EQ(host.file, std::vector(60 * kKiB, std::byte{2}));
  EXPECT_TRUE(pinned.intact());
  EXPECT_EQ(host.reads, 0U);
}

TEST(MemoryPool, RefusesWhatCannotSpillAndNamesTheSetting) {
  TestHost host;
  MemoryPool pool(host, kMiB);
  Reservation all(pool, kMiB + MemoryPool::kWorkingMargin, "a test");
  try {
    const Reservation more(pool, 1, "one byte");
    ADD_FAILURE() << "not refused";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(),
                 "not enough memory for one byte: 42 MB are needed, pg_unsupervised.work_mem is 1 MB");
  }
  all = {};
  EXPECT_FAULT(Reservation(pool, 1e30, "too much"), kMemorySetting);
  EXPECT_EQ(pool.used(), 0U);
}

TEST(MemoryPool, ContainersChargeWhatTheyAllocateOnAnyThread) {
  Sandbox sandbox(kMiB, 3);
  MemoryPool& pool = sandbox.context.pool();
  const Matrix outside(100, 100);
  {
    const Charging charging(&pool);
    std::vector<Matrix> copies(6);
    sandbox.context.parallel_for(copies.size(), 1e9, [&](size_t i, size_t) { copies[i] = Matrix(outside); });
    EXPECT_EQ(pool.used(), copies.size() * outside.bytes());
    EXPECT_FAULT(Array<double>(size_t{1} << 40), kMemorySetting);
  }
  EXPECT_EQ(pool.used(), 0U);
}

TEST(MemoryPool, AChargeEvictsOnlyOutsideTasks) {
  Sandbox sandbox(100 * kKiB);
  const FilledBlock block(sandbox.context.pool(), 60 * kKiB, 1);
  const Charging charging(&sandbox.context.pool());
  sandbox.context.parallel_for(1, 0, [](size_t, size_t) { const Array<char> in_task(80 * kKiB); });
  EXPECT_EQ(sandbox.host.writes, 0U);
  const Array<char> outside(80 * kKiB);
  EXPECT_EQ(sandbox.host.writes, 1U);
}

TEST(MemoryPool, AFailedWriteOrReadLosesNoBlock) {
  TestHost host;
  MemoryPool pool(host, 4 * kKiB);
  FilledBlock first(pool, 3000, 1);
  host.fail_at_write = host.fail_at_read = 1;
  EXPECT_THROW(FilledBlock(pool, 3000, 2), SpillFailed);
  FilledBlock second(pool, 3000, 2);
  EXPECT_THROW(first.intact(), SpillFailed);
  EXPECT_TRUE(first.intact());
  EXPECT_TRUE(second.intact());
}

}  // namespace
}  // namespace pgu::test
