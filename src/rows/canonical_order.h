#pragma once

#include <cstdint>

#include "base/context.h"
#include "rows/records.h"

// Rows sorted by a hash of their values, with equal rows merged. The order depends on nothing but the values,
// so sums come out the same however the rows arrived, and any prefix is a random sample.
namespace pgu {

// The same for equal values, whether stored as floats or doubles.
uint64_t hash_row(const double* values, size_t width);

// Records whose hashes share their first `known_bits` bits.
struct Bucket {
  RecordChain chain;
  int known_bits = 0;
};

// Deals the records out by the next `bits` bits of their hashes.
std::vector<Bucket> split_bucket(Context& context, const RecordFormat& format, Bucket bucket, int bits);
// Adds more records to the `parts` that such a split made.
void deal_records(MemoryPool& pool, const RecordFormat& format, const std::byte* records, size_t count,
                  std::span<Bucket> parts);

struct SortedRows {
  RecordChain chain;
  double largest_weight = 0;
};

// `buckets` are in the order of their hashes.
SortedRows sort_buckets(Context& context, const RecordFormat& format, std::vector<Bucket> buckets);

}  // namespace pgu
