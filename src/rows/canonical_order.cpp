#include "rows/canonical_order.h"

#include <cstring>
#include <map>

#include "base/exact_sum.h"
#include "base/hash.h"
#include "kernels/rows.h"

namespace pgu {
namespace {

constexpr int kHashBits = 64;
constexpr size_t kHashChunk = 512;

// Hashes in chunks, so that doubles can be narrowed on the stack. chunk(first, count) gives the floats.
template <class Chunk>
uint64_t hash_floats(size_t width, const Chunk& chunk) {
  uint64_t hash = 0;
  for (size_t first = 0; first < width; first += kHashChunk) {
    const size_t count = std::min(kHashChunk, width - first);
    hash =
        std::rotl(hash, 23) * 0x9e3779b97f4a7c15ULL + hash_bytes(chunk(first, count), count * sizeof(float));
  }
  return hash;
}

uint64_t hash_record(const RecordFormat& format, const std::byte* record) {
  const std::byte* values = RecordFormat::values(record);
  if (!format.floats) return hash_row(reinterpret_cast<const double*>(values), format.width);
  return hash_floats(format.width, [&](size_t first, size_t) { return values + first * sizeof(float); });
}

size_t next_bits(uint64_t hash, int known_bits, int bits) {
  return bits == 0 ? 0 : (hash << known_bits) >> (kHashBits - bits);
}

// The headers of equal rows, added so that their order does not matter.
class HeaderSum {
 public:
  void add(RecordHeader header) {
    weight_.add(header.weight);
    count_.add(header.count);
  }
  RecordHeader total() const { return {weight_.total(), count_.total()}; }

 private:
  ExactSum weight_;
  ExactSum count_;
};

// Sorts one bucket in place. Each thread that sorts has its own.
class BucketSorter {
 public:
  static size_t bytes_needed(size_t rows, size_t record_bytes) {
    return rows * (record_bytes + 2 * sizeof(Entry) + 8);
  }

  // The blocks must be pinned. Returns the number of distinct rows, which now come first.
  size_t sort(const RecordFormat& format, Bucket& bucket) {
    order_by_hash(format, bucket);
    const size_t distinct = merge_equal_rows(format);
    const std::byte* source = sorted_.get();
    size_t left = distinct * format.bytes();
    for (const auto& block : bucket.chain.blocks()) {
      const size_t bytes = std::min(left, block->size());
      std::memcpy(block->data(), source, bytes);
      source += bytes;
      left -= bytes;
    }
    return distinct;
  }

  double largest_weight() const { return largest_weight_; }

 private:
  struct Entry {
    uint64_t hash;
    const std::byte* record;
  };

  // A counting sort on about as many bits as there are rows leaves little for a comparison sort to do.
  void order_by_hash(const RecordFormat& format, Bucket& bucket) {
    const size_t rows = bucket.chain.rows();
    const size_t stride = format.bytes();
    const int bits = std::min(static_cast<int>(std::bit_width(rows)), kHashBits - bucket.known_bits);
    arrivals_.resize(rows);
    entries_.resize(rows);
    ends_.assign((size_t{1} << bits) + 1, 0);
    Entry* arrival = arrivals_.data();
    for (const auto& block : bucket.chain.blocks()) {
      for (const std::byte *record = block->data(), *end = record + block->size(); record < end;
           record += stride) {
        *arrival = {hash_record(format, record), record};
        ++ends_[next_bits(arrival++->hash, bucket.known_bits, bits) + 1];
      }
    }
    uint32_t longest = 0;
    for (size_t i = 1; i < ends_.size(); ++i) {
      longest = std::max(longest, ends_[i]);
      ends_[i] += ends_[i - 1];
    }
    for (const Entry& entry : arrivals_)
      entries_[ends_[next_bits(entry.hash, bucket.known_bits, bits)]++] = entry;

    const auto before = [bytes = format.value_bytes()](const Entry& a, const Entry& b) {
      if (a.hash != b.hash) return a.hash < b.hash;
      return std::memcmp(RecordFormat::values(a.record), RecordFormat::values(b.record), bytes) < 0;
    };
    constexpr uint32_t kLongestForInsertion = 16;
    for (size_t i = 0, first = 0; longest > kLongestForInsertion && i + 1 < ends_.size();
         first = ends_[i++]) {
      Entry* begin = entries_.data() + first;
      Entry* end = entries_.data() + ends_[i];
      if (end - begin > kLongestForInsertion && !std::is_sorted(begin, end, before))
        std::sort(begin, end, before);
    }
    for (size_t i = 1; i < rows; ++i) {
      for (size_t at = i; at > 0 && before(entries_[at], entries_[at - 1]); --at)
        std::swap(entries_[at], entries_[at - 1]);
    }
  }

  size_t merge_equal_rows(const RecordFormat& format) {
    const size_t stride = format.bytes();
    if (sorted_bytes_ < entries_.size() * stride) {
      sorted_.reset();
      sorted_.reset(new std::byte[entries_.size() * stride * 9 / 8]);
      sorted_bytes_ = entries_.size() * stride * 9 / 8;
    }
    const auto same_values = [&](const Entry& a, const Entry& b) {
      return a.hash == b.hash && std::memcmp(RecordFormat::values(a.record), RecordFormat::values(b.record),
                                             format.value_bytes()) == 0;
    };
    // A large bucket does not fit in the cache, and is read in random order.
    constexpr size_t kRowsAhead = 24;
    std::byte* out = sorted_.get();
    for (size_t first = 0, last = 0; first < entries_.size(); first = last, out += stride) {
      for (++last; last < entries_.size() && same_values(entries_[first], entries_[last]);) ++last;
      if (last + kRowsAhead < entries_.size()) {
        __builtin_prefetch(entries_[last + kRowsAhead].record);
        __builtin_prefetch(entries_[last + kRowsAhead].record + stride - 1);
      }
      std::memcpy(out, entries_[first].record, stride);
      if (last - first > 1) {
        HeaderSum sum;
        for (size_t i = first; i < last; ++i) sum.add(RecordFormat::header(entries_[i].record));
        RecordFormat::header(out) = sum.total();
      }
      largest_weight_ = std::max(largest_weight_, RecordFormat::header(out).weight);
    }
    return static_cast<size_t>(out - sorted_.get()) / stride;
  }

  std::vector<Entry> arrivals_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> ends_;
  std::unique_ptr<std::byte[]> sorted_;
  size_t sorted_bytes_ = 0;
  double largest_weight_ = 0;
};

// Merges a large bucket that has only a few distinct rows, which no split would make smaller.
bool merge_if_few_values(Context& context, const RecordFormat& format, Bucket& bucket) {
  constexpr size_t kFew = 4;
  std::map<std::string, HeaderSum, std::less<>> sums;
  for (const auto& block : bucket.chain.blocks()) {
    context.poll();
    const Pin pin(*block);
    for (const std::byte *record = pin.data(), *end = record + block->size(); record < end;
         record += format.bytes()) {
      const std::string_view values(reinterpret_cast<const char*>(RecordFormat::values(record)),
                                    format.bytes() - sizeof(RecordHeader));
      auto found = sums.find(values);
      if (found == sums.end()) {
        if (sums.size() == kFew && bucket.known_bits < kHashBits) return false;
        found = sums.emplace(values, HeaderSum()).first;
      }
      found->second.add(RecordFormat::header(record));
    }
  }
  bucket.chain = RecordChain();
  for (const auto& [values, sum] : sums) {
    std::byte* record = bucket.chain.append(context.pool(), format.bytes());
    RecordFormat::header(record) = sum.total();
    std::memcpy(record + sizeof(RecordHeader), values.data(), values.size());
  }
  return true;
}

// Sorts buckets a wave at a time. While helpers sort one wave, this thread loads the next from the temporary
// file, and writes out the one before.
class WaveSorter {
 public:
  WaveSorter(Context& context, const RecordFormat& format, size_t threads)
      : context_(context), format_(format), sorters_(threads) {}

  size_t rows_sorted() const { return sorted_.chain.rows(); }

  void add(std::vector<Bucket> next) {
    std::vector<Pin> next_pins;
    const auto load_next = [&] {
      for (Bucket& bucket : next) {
        for (const auto& block : bucket.chain.blocks()) next_pins.emplace_back(*block, Pin::kWrite);
      }
    };
    sort_loaded(load_next);
    loaded_ = std::move(next);
    pins_ = std::move(next_pins);
    // One sorter may mean little room, which a second wave would take.
    if (sorters_.size() == 1) sort_loaded([] {});
  }

  SortedRows finish() && {
    sort_loaded([] {});
    for (const BucketSorter& sorter : sorters_)
      sorted_.largest_weight = std::max(sorted_.largest_weight, sorter.largest_weight());
    return std::move(sorted_);
  }

 private:
  void sort_loaded(const std::function<void()>& meanwhile) {
    size_t rows = 0;
    for (const Bucket& bucket : loaded_) rows += bucket.chain.rows();
    std::vector<size_t> distinct(loaded_.size());
    context_.parallel_for(
        loaded_.size(), static_cast<double>(rows * (format_.width + 100)),
        [&](size_t index, size_t thread) {
          distinct[index] =
              sorters_[loaded_.size() <= sorters_.size() ? index : thread].sort(format_, loaded_[index]);
        },
        meanwhile);
    pins_.clear();
    for (size_t i = 0; i < loaded_.size(); ++i) {
      loaded_[i].chain.truncate(distinct[i], format_.bytes());
      sorted_.chain.splice(std::move(loaded_[i].chain));
    }
    loaded_.clear();
  }

  Context& context_;
  const RecordFormat& format_;
  std::vector<BucketSorter> sorters_;
  SortedRows sorted_;
  std::vector<Bucket> loaded_;
  std::vector<Pin> pins_;
};

}  // namespace

uint64_t hash_row(const double* values, size_t width) {
  // The first value settles it for most rows of doubles.
  if ((width > 0 && std::abs(static_cast<float>(values[0]) - values[0]) > 0) ||
      !kernels::fit_floats(values, width))
    return hash_bytes(values, width * sizeof(double));
  float narrow[kHashChunk];
  return hash_floats(width, [&](size_t first, size_t count) {
    kernels::narrow(values + first, count, narrow);
    return narrow;
  });
}

void deal_records(MemoryPool& pool, const RecordFormat& format, const std::byte* records, size_t count,
                  std::span<Bucket> parts) {
  const int bits = std::countr_zero(parts.size());
  const int known_bits = parts.front().known_bits - bits;
  const size_t stride = format.bytes();
  // In two loops, so that no store waits for the hash that gives its address.
  constexpr size_t kBatch = 64;
  std::array<RecordChain*, kBatch> chains{};
  for (size_t first = 0; first < count; first += kBatch, records += kBatch * stride) {
    const size_t taken = std::min(kBatch, count - first);
    for (size_t i = 0; i < taken; ++i)
      chains[i] = &parts[next_bits(hash_record(format, records + i * stride), known_bits, bits)].chain;
    for (size_t i = 0; i < taken; ++i)
      std::memcpy(chains[i]->append(pool, stride), records + i * stride, stride);
  }
}

std::vector<Bucket> split_bucket(Context& context, const RecordFormat& format, Bucket bucket, int bits) {
  bits = std::min(bits, kHashBits - bucket.known_bits);
  std::vector<Bucket> parts(size_t{1} << bits);
  for (Bucket& part : parts) part.known_bits = bucket.known_bits + bits;
  bucket.chain.drain(format.bytes(), [&](const std::byte* records, size_t count) {
    context.poll();
    deal_records(context.pool(), format, records, count, parts);
  });
  return parts;
}

SortedRows sort_buckets(Context& context, const RecordFormat& format, std::vector<Bucket> buckets) {
  const size_t room = std::min(context.pool().available(), context.pool().limit() + 16 * kMiB);
  size_t rows = 0;
  for (const Bucket& bucket : buckets) rows += bucket.chain.rows();
  // A bucket is pinned and has its scratch space while it is sorted; all of that gets half the room.
  const size_t row_cost = format.bytes() + BucketSorter::bytes_needed(1, format.bytes());
  const size_t threads =
      rows * format.bytes() < 2 * kMiB ? 1 : std::clamp<size_t>(room / (16 * kMiB), 1, context.threads());
  const size_t most_rows = std::max<size_t>(std::min(room / 2 / threads, 48 * kMiB) / row_cost, 8);
  const int most_bits =
      std::clamp(static_cast<int>(std::bit_width(context.pool().limit() / (512 * kKiB))), 2, 7);

  Reservation scratch;
  WaveSorter sorter(context, format, threads);
  std::vector<Bucket> wave;
  size_t wave_rows = 0;
  const size_t most_in_wave = threads == context.threads() ? 8 * threads : threads;
  std::ranges::reverse(buckets);
  while (!buckets.empty()) {
    Bucket bucket = std::move(buckets.back());
    buckets.pop_back();
    if (bucket.chain.rows() > most_rows && !merge_if_few_values(context, format, bucket)) {
      const int bits = std::clamp(
          static_cast<int>(std::bit_width(bucket.chain.rows() * format.bytes() / kMiB)), 1, most_bits);
      std::vector<Bucket> parts = split_bucket(context, format, std::move(bucket), bits);
      buckets.insert(buckets.end(), std::make_move_iterator(parts.rbegin()),
                     std::make_move_iterator(parts.rend()));
      continue;
    }
    if (bucket.chain.rows() == 0) continue;
    if (wave.size() == most_in_wave || wave_rows + bucket.chain.rows() > threads * most_rows) {
      sorter.add(std::exchange(wave, {}));
      wave_rows = 0;
      context.set_phase("ordering rows",
                        static_cast<double>(sorter.rows_sorted()) / static_cast<double>(rows));
    }
    const size_t needed = threads * BucketSorter::bytes_needed(bucket.chain.rows(), format.bytes());
    if (needed > scratch.bytes()) {
      scratch = {};
      scratch = context.reserve(static_cast<double>(needed), "ordering the rows");
    }
    wave_rows += bucket.chain.rows();
    wave.push_back(std::move(bucket));
  }
  sorter.add(std::move(wave));
  return std::move(sorter).finish();
}

}  // namespace pgu
