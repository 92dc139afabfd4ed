#include "plot/label_tally.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <ranges>

#include "base/hash.h"
#include "base/text.h"

namespace pgu::plot {
namespace {

// Puts its length before each run of digits, so that "cluster 2" sorts before "cluster 10".
std::string with_sortable_digits(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits > 0) result += {'0', static_cast<char>(digits)};
    result += text.substr(0, std::max<size_t>(digits, 1));
    text.remove_prefix(std::max<size_t>(digits, 1));
  }
  return result;
}

}  // namespace

bool is_noise(Label label) { return !label || *label == "0" || equal_ignoring_case(*label, "noise"); }

uint64_t LabelTally::hash_of(Label label) const {
  for (uint64_t hash = label ? hash_bytes(label->data(), label->size()) : 0;; ++hash) {
    const auto known = by_hash_.find(hash);
    if (known == by_hash_.end() || known->second->label == label) return hash;
  }
}

LabelTally::Rank LabelTally::Rank::of(Label label, uint64_t hash) {
  const std::string text = abridged(label.value_or(""));
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_number = error == std::errc() && end == text.data() + text.size() && !std::isnan(number);
  return {!is_noise(label), !label, is_number ? number : HUGE_VAL, with_sortable_digits(text), hash};
}

void LabelTally::add(Label label, const LabelledPoint& point) {
  auto known = by_hash_.find(point.label);
  if (known == by_hash_.end()) {
    Rank rank = Rank::of(label, point.label);
    if (entries_.size() == kMostLabels) {
      const auto last = std::prev(entries_.end());
      if (last->first < rank) return;
      label_bytes_ -= Label(last->second.label).value_or("").size();
      by_hash_.erase(last->second.hash);
      entries_.erase(last);
    }
    label_bytes_ += label.value_or("").size();
    Entry entry{std::optional<std::string>(label), abridged(label.value_or("NULL")), point.label};
    known = by_hash_.emplace(point.label, &entries_.emplace(std::move(rank), std::move(entry)).first->second)
                .first;
  }
  known->second->sample.add(point);
}

std::vector<const LabelTally::Entry*> LabelTally::entries() const {
  std::map<Rank, const Entry*> shown;
  for (const auto& [rank, entry] : entries_)
    shown.emplace(Rank{true, rank.is_null, rank.number, rank.text, rank.hash}, &entry);
  return {std::from_range, shown | std::views::values};
}

size_t LabelTally::bytes() const {
  constexpr size_t kNodesAndTexts = 512;
  return label_bytes_ +
         entries_.size() * (kNodesAndTexts + std::bit_ceil(kPointsEach) * sizeof(LabelledPoint));
}

}  // namespace pgu::plot
