#include "labels/keywords.h"

#include <array>
#include <cmath>
#include <cstring>
#include <ranges>

#include "base/hash.h"
#include "base/polled_sort.h"

namespace pgu {
namespace {

// A part of the log with more different entries is split by stem. So many take about 10 MB to count.
constexpr size_t kMostEntries = 1 << 16;
constexpr size_t kParts = 16;
// Only the entries of one stem stay together through so many splits.
constexpr int kMostSplits = 8;

// A stem, a NUL, a label and a spelling. Sorted as bytes, entries are grouped by these in turn.
struct Entry {
  std::string_view bytes;

  std::string_view stem() const { return bytes.substr(0, bytes.find('\0')); }
  std::string_view spelling() const { return bytes.substr(stem().size() + 1 + sizeof(uint32_t)); }
  uint32_t label() const {
    uint32_t label = 0;
    std::memcpy(&label, &bytes[stem().size() + 1], sizeof label);
    return label;
  }
};

// In the log, an entry follows a byte with its length.
constexpr size_t kLongestEntry = 2 * Keywords::kLongestWord + 1 + sizeof(uint32_t);
static_assert(kLongestEntry <= UINT8_MAX);

void append(MemoryPool& pool, RecordChain& log, Entry entry) {
  std::byte* record = log.append(pool, 1 + entry.bytes.size());
  record[0] = static_cast<std::byte>(entry.bytes.size());
  std::memcpy(record + 1, entry.bytes.data(), entry.bytes.size());
}

// Stops, and returns false, once visit(entry) does.
template <class Visit>
bool all_entries(Context& context, const RecordChain& log, const Visit& visit) {
  for (const auto& block : log.blocks()) {
    context.poll();
    const Pin pin(*block);
    for (std::string_view rest(pin.data<char>(), block->size()); !rest.empty();) {
      const auto length = static_cast<uint8_t>(rest.front());
      if (!visit(Entry{rest.substr(1, length)})) return false;
      rest.remove_prefix(1 + length);
    }
  }
  return true;
}

// How much better the count of `hits` among `texts` is explained by its own rate than by `rate`.
double log_likelihood_gain(double hits, double texts, double rate) {
  const auto term = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  return term(hits, texts * rate) + term(texts - hits, texts * (1 - rate));
}

class Ranking {
 public:
  Ranking(Context& context, const Array<double>& texts, size_t count)
      : context_(context), texts_(texts), all_texts_(sum_of(texts)), count_(count), best_(texts.size()) {}

  // `log` has all the entries of its stems.
  void add(const RecordChain& log, int splits = 0) {
    if (count_entries(log, splits < kMostSplits ? kMostEntries + 2 * texts_.size() : SIZE_MAX)) return;
    std::array<RecordChain, kParts> parts;
    all_entries(context_, log, [&](Entry entry) {
      const std::string_view stem = entry.stem();
      append(context_.pool(), parts[hash_bytes(stem.data(), stem.size(), splits) % kParts], entry);
      return true;
    });
    for (RecordChain& part : parts) add(std::exchange(part, {}), splits + 1);
  }

  Array<Array<Keywords::Keyword>> finish() && {
    for (auto& keywords : best_) {
      context_.poll();
      std::ranges::sort(keywords, is_stronger);
    }
    return std::move(best_);
  }

 private:
  struct Tally {
    Entry entry;
    double texts;
  };

  static bool is_stronger(const Keywords::Keyword& a, const Keywords::Keyword& b) {
    return a.score != b.score ? a.score > b.score : a.spelling < b.spelling;
  }

  // Among equally common spellings the shortest wins, and then the one in lower case.
  static bool is_less_usual(const Tally& a, const Tally& b) {
    return std::tuple(a.texts, b.entry.bytes.size(), a.entry.bytes) <
           std::tuple(b.texts, a.entry.bytes.size(), b.entry.bytes);
  }

  static double texts_of(std::span<const Tally> tallies) {
    return sum_of(tallies | std::views::transform(&Tally::texts));
  }

  // False, and nothing is ranked, if more than `most` entries differ.
  bool count_entries(const RecordChain& log, size_t most) {
    TextMap<double> counts;
    const bool fits = all_entries(context_, log, [&](Entry entry) {
      auto known = counts.find(entry.bytes);
      if (known == counts.end()) known = counts.emplace(entry.bytes, 0).first;
      ++known->second;
      return counts.size() <= most;
    });
    if (!fits) return false;
    Array<Tally> tallies;
    tallies.reserve(counts.size());
    for (const auto& [bytes, texts] : counts) tallies.push_back({{bytes}, texts});
    polled_sort(context_, tallies,
                [](const Tally& a, const Tally& b) { return a.entry.bytes < b.entry.bytes; });
    const auto same_stem = [](const Tally& a, const Tally& b) { return a.entry.stem() == b.entry.stem(); };
    for (const auto stem : tallies | std::views::chunk_by(same_stem)) rank_stem(stem);
    return true;
  }

  void rank_stem(std::span<const Tally> tallies) {
    const double all_hits = texts_of(tallies);
    const auto same_label = [](const Tally& a, const Tally& b) { return a.entry.label() == b.entry.label(); };
    for (const auto spellings : tallies | std::views::chunk_by(same_label)) {
      context_.poll();
      const Entry usual = std::ranges::max(spellings, is_less_usual).entry;
      const double strength = score(texts_of(spellings), texts_[usual.label()], all_hits);
      if (strength > 0) offer(best_[usual.label()], {strength, ChargedText(usual.spelling())});
    }
  }

  // Dunning's log-likelihood ratio, if the word is more common under the label than elsewhere. A label with
  // nothing to differ from gets its most common words.
  double score(double hits, double texts, double all_hits) const {
    if (texts == all_texts_) return hits;
    if (hits * all_texts_ <= all_hits * texts) return 0;
    const double rate = all_hits / all_texts_;
    return log_likelihood_gain(hits, texts, rate) +
           log_likelihood_gain(all_hits - hits, all_texts_ - texts, rate);
  }

  // `heap` has its weakest word in front.
  void offer(Array<Keywords::Keyword>& heap, Keywords::Keyword keyword) const {
    if (heap.size() == count_) {
      if (!is_stronger(keyword, heap.front())) return;
      std::ranges::pop_heap(heap, is_stronger);
      heap.pop_back();
    }
    heap.push_back(std::move(keyword));
    std::ranges::push_heap(heap, is_stronger);
  }

  Context& context_;
  const Array<double>& texts_;
  double all_texts_;
  size_t count_;
  Array<Array<Keywords::Keyword>> best_;
};

}  // namespace

void Keywords::start_text(uint32_t label) {
  if (label == texts_.size()) texts_.push_back(0);
  ++texts_[label_ = label];
  // Clearing would keep the buckets of the longest text, and go through them for every later one.
  stems_ = TextMap<bool>();
}

void Keywords::add_word(std::string_view stem, std::string_view spelling) {
  if (!stems_.emplace(stem, true).second) return;
  std::array<char, kLongestEntry> bytes;
  char* end = std::ranges::copy(stem, bytes.data()).out;
  *end++ = '\0';
  end = std::ranges::copy(std::bit_cast<std::array<char, sizeof label_>>(label_), end).out;
  end = std::ranges::copy(spelling, end).out;
  append(context_.pool(), log_, {{bytes.data(), end}});
}

Array<Array<Keywords::Keyword>> Keywords::result(size_t count) const {
  context_.set_phase("counting words");
  Ranking ranking(context_, texts_, count);
  ranking.add(log_);
  return std::move(ranking).finish();
}

}  // namespace pgu
