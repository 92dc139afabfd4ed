#include "rows/row_store.h"

#include <numeric>

#include "base/exact_sum.h"
#include "unit/checks.h"

namespace pgu::test {
namespace {

struct Storage {
  size_t memory = 256 * kMiB;
  size_t threads = 1;
  bool floats = false;
};

// Each row with its weight and count at the end.
Matrix contents_of(const RowStore& store) {
  const size_t width = store.format().width;
  Matrix contents(store.rows(), width + 2);
  store.scan({}, {[](size_t) {},
                  [&](size_t, RowStore::StoredTile stored) {
                    const auto& [first, tile] = stored;
                    for (size_t i = 0; i < tile.size(); ++i) {
                      std::copy_n(tile.values[i], width, contents[first + i]);
                      contents[first + i][width] = tile.weights[i];
                      contents[first + i][width + 1] = tile.counts[i];
                    }
                  },
                  [](size_t) {}});
  return contents;
}

void add_all(RowStore& store, const Table& table) {
  for (size_t i = 0; i < table.rows(); ++i) store.add(table.values[i], {table.weight(i), 1});
}

std::pair<Matrix, double> sorted_with_weight(const Table& table, Storage storage = {}) {
  Sandbox sandbox(storage.memory, storage.threads);
  RowStore store(sandbox.context, {table.values.columns(), storage.floats});
  add_all(store, table);
  store.sort();
  EXPECT_EQ(sandbox.host.writes > 0, storage.memory < table.values.bytes());
  return {contents_of(store), store.weight()};
}

void expect_canonical(const Table& table) {
  const size_t width = table.values.columns();
  std::map<std::pair<uint64_t, Array<double>>, std::pair<long double, double>> merged;
  for (size_t i = 0; i < table.rows(); ++i) {
    auto& [weight, count] =
        merged[{hash_row(table.values[i], width), {table.values[i], table.values[i] + width}}];
    weight += table.weight(i);
    ++count;
  }
  Matrix expected(0, width + 2);
  for (const auto& [key, sums] : merged) {
    Array<double> row = key.second;
    row.insert(row.end(), {static_cast<double>(sums.first), sums.second});
    expected.append(row.data());
  }
  const auto plain = sorted_with_weight(table);
  EXPECT_TRUE(all_close(plain.first, expected, 1e-9));
  uint64_t seed = 0;
  for (const Storage storage : {Storage{64 * kKiB, 1, true}, {64 * kKiB, 3, false}, {256 * kMiB, 3, true}})
    EXPECT_TRUE(sorted_with_weight(shuffled(table, ++seed), storage) == plain) << "storage " << seed;
}

Table with_repeats(size_t rows, size_t width, const std::function<size_t(size_t)>& source_of) {
  std::vector<size_t> order(rows);
  for (size_t i = 0; i < rows; ++i) order[i] = source_of(i);
  const size_t distinct = *std::max_element(order.begin(), order.end()) + 1;
  Table table = pick_rows(point_table(rounded_to_float(gaussian_matrix(distinct, width, 1))), order);
  table.weights = uniform_values(rows, 0.001, 2, 2);
  return table;
}

TEST(RowStore, OrdersDistinctRowsByHash) {
  for (const auto& [rows, width] :
       {std::pair<size_t, size_t>(1, 1), {17, 3}, {70000, 3}, {300, 1025}, {9, kMaxFeatures}})
    expect_canonical(with_repeats(rows, width, [](size_t i) { return i; }));
}

// With little memory these are too large to sort at once, and no split makes the heavy rows fewer.
TEST(RowStore, MergesHeavyDuplicatesWithFractionalWeights) {
  expect_canonical(with_repeats(150000, 3, [](size_t) { return 0; }));
  expect_canonical(with_repeats(150000, 3, [](size_t i) { return i % 50 == 0 ? i / 50 : 0; }));
}

// XXH3 multiplies the second value of such a row by the first XOR its secret, which is 0.
TEST(RowStore, KeepsDifferentRowsWithOneHashApart) {
  constexpr double kSecret = -0x1.ba423396cfeb8p-27;
  Table table = point_table(Matrix(0, 4));
  for (size_t i = 0; i < 30000; ++i)
    table.values.append(std::array{kSecret, 0.1 * static_cast<double>(i % 50), 2.0, 3.0}.data());
  ASSERT_EQ(hash_row(table.values[0], 4), hash_row(table.values[1], 4));
  const auto [rows, weight] = sorted_with_weight(table);
  ASSERT_EQ(rows.rows(), 50U);
  for (size_t i = 0; i < rows.rows(); ++i) EXPECT_EQ(rows[i][4], 600);
  EXPECT_TRUE(sorted_with_weight(shuffled(table, 1), {.memory = 64 * kKiB}).first == rows);
}

TEST(RowStore, MergesManyRepeatedRows) {
  expect_canonical(with_repeats(50000, 2, [](size_t i) { return i % 999; }));
}

TEST(RowStore, TakesMoreRowsAfterSortingAndWidensOldOnes) {
  const Table table = point_table(rounded_to_float(gaussian_matrix(50000, 2, 1)));
  Table wider = point_table(Matrix(table.rows(), 4));
  for (size_t i = 0; i < table.rows(); ++i)
    wider.values.set_row(i, std::array{table.values[i][0], 0.1, 0.1, table.values[i][1]}.data());
  std::vector<size_t> thrice(3 * table.rows());
  for (size_t i = 0; i < thrice.size(); ++i) thrice[i] = i / 3;
  const auto expected = sorted_with_weight(pick_rows(wider, thrice));
  for (const size_t memory : {64 * kKiB, 256 * kMiB}) {
    Sandbox sandbox(memory);
    RowStore store(sandbox.context, {2, true});
    add_all(store, table);
    store.sort();
    add_all(store, table);
    store.reformat({4, false}, [](Array<double>& row, RecordHeader) {
      row.insert(row.begin() + 1, 2, 0.1);
      return true;
    });
    add_all(store, wider);
    store.sort();
    EXPECT_TRUE(std::pair(contents_of(store), store.weight()) == expected);
    EXPECT_EQ(store.largest_weight(), 3);
  }
}

TEST(RowStore, ScansARangeAndFinishesTasksInOrder) {
  Sandbox sandbox(64 * kKiB, 3);
  RowStore store(sandbox.context, {2});
  add_all(store, point_table(gaussian_matrix(20000, 2, 1)));
  store.sort();
  std::vector<std::vector<size_t>> slots;
  std::vector<size_t> visited;
  store.scan({.rows = 15001, .skipped = 1003, .work_per_row = 1e4},
             {[&](size_t count) { slots.resize(count); },
              [&](size_t slot, RowStore::StoredTile stored) {
                const auto& [first, tile] = stored;
                for (size_t i = 0; i < tile.size(); ++i) slots[slot].push_back(first + i);
              },
              [&](size_t slot) {
                for (const size_t row : std::exchange(slots[slot], {})) visited.push_back(row);
              }});
  std::vector<size_t> expected(15001 - 1003);
  std::iota(expected.begin(), expected.end(), 1003);
  EXPECT_EQ(visited, expected);
  EXPECT_GT(slots.size(), 1U);
}

TEST(ExactSum, LosesNothingToRounding) {
  const auto sum_of = [](double first, double term, size_t count) {
    ExactSum sum;
    sum.add(first);
    for (size_t i = 0; i < count; ++i) sum.add(term);
    return sum.total();
  };
  EXPECT_EQ(sum_of(0, 0, 3), 0);
  EXPECT_EQ(sum_of(0, 0.1, 10), 1);
  EXPECT_EQ(sum_of(0x1p53, 1, 1000), 0x1p53 + 1000);
  EXPECT_EQ(sum_of(0, 0x1p-1074, 7), 7 * 0x1p-1074);
  for (int exponent = -1000; exponent <= 1000; ++exponent) {
    const double all_ones = std::ldexp(1 - 0x1p-53, exponent);
    ASSERT_EQ(sum_of(0, all_ones, 64), 64 * all_ones);
  }
}

}  // namespace
}  // namespace pgu::test
