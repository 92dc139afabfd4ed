#include "features/categories.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"

namespace pgu {

double category_code(std::string_view text) {
  return static_cast<double>(static_cast<int64_t>(hash_bytes(text.data(), text.size()) >> 12) + 1);
}

const std::vector<Categories::Entry>& Categories::of(size_t column) const {
  static const std::vector<Entry> none;
  return column < columns_.size() ? columns_[column] : none;
}

std::optional<std::string> Categories::spelling(size_t column, double code) const {
  const auto entry = std::ranges::find(of(column), code, &Entry::code);
  return entry != of(column).end() && code != kNullCategory ? std::optional(entry->spelling) : std::nullopt;
}

bool Categories::is_crowded(size_t column) const {
  const std::vector<Entry>& entries = of(column);
  return entries.size() > kMaxCategories &&
         entries.size() - (entries.front().code == kNullCategory ? 1 : 0) > kMaxCategories;
}

void Categories::forget_nulls() {
  for (std::vector<Entry>& entries : columns_) {
    if (entries.size() < 2 || entries.front().code != kNullCategory) continue;
    entries.erase(entries.begin());
    --values_;
  }
}

void Categories::note(const Layout& layout, size_t column, double code, CategoryText value) {
  const auto [text, spelling] = value;
  if (columns_.empty()) columns_.resize(layout.columns().size());
  std::vector<Entry>& entries = columns_[column];
  // Counting has no branch to mispredict.
  const auto place = entries.begin() +
                     std::ranges::count_if(entries, [code](const Entry& entry) { return entry.code < code; });
  const std::string& name = layout.columns()[column].name;
  if (place != entries.end() && place->code == code) {
    if (place->spelling == spelling) return;
    if (place->text == text) {
      if (place->spelling < spelling) place->spelling = spelling;
      return;
    }
    throw Error(
        Fault::kBadData,
        formatted(
            "the values \"{}\" and \"{}\" of column \"{}\" have the same checksum, and cannot be told apart",
            abridged(place->text), abridged(text), name),
        "Respell one of them.");
  }

  entries.insert(place, {code, std::string(text), std::string(spelling)});
  ++values_;
  bytes_ += 2 * sizeof(Entry) + text.size() + spelling.size();
  if (layout.slots() + values_ > kMaxFeatures && feature_count(layout) > kMaxFeatures) {
    throw Error(
        Fault::kLimit,
        formatted("expected at most {} features, got more with the values of \"{}\"", kMaxFeatures, name),
        "Each value of a category is a feature. Leave columns out with the option \"exclude\".");
  }
}

void Categories::mark_unseen(const Layout& layout, double* raw, std::span<const CategoryText> texts) const {
  for (size_t column = 0; column < columns_.size(); ++column) {
    if (columns_[column].empty() || texts[column].text.data() == nullptr) continue;
    double& code = raw[layout.start(column)];
    const auto entry = std::ranges::find(columns_[column], code, &Entry::code);
    if (entry == columns_[column].end() || entry->text != texts[column].text) code = kUnseenCategory;
  }
}

void Categories::merge(const Layout& layout, const Categories& other) {
  for (size_t column = 0; column < other.columns_.size(); ++column) {
    for (const Entry& entry : other.of(column))
      note(layout, column, entry.code, {entry.text, entry.spelling});
  }
}

size_t Categories::feature_count(const Layout& layout) const {
  size_t count = values_;
  for (const Column& column : layout.columns())
    count += column.kind == ColumnKind::kCategory ? 0 : column.width;
  return count;
}

void Categories::write(const Layout& layout, ByteWriter& out) const {
  for (size_t column = 0; column < layout.columns().size(); ++column) {
    if (layout.columns()[column].kind != ColumnKind::kCategory) continue;
    out.put_count(of(column).size());
    for (const Entry& entry : of(column)) {
      out.put(entry.code == kNullCategory);
      out.put_text(entry.text);
      out.put_text(entry.spelling);
    }
  }
}

Categories Categories::read(const Layout& layout, ByteReader& in) {
  Categories categories;
  for (size_t column = 0; column < layout.columns().size(); ++column) {
    if (layout.columns()[column].kind != ColumnKind::kCategory) continue;
    for (size_t left = in.get_count(0, kMaxCategories + 1); left > 0; --left) {
      const bool is_null = in.get_flag();
      const std::string text = in.get_text();
      const std::string spelling = in.format() >= 2 ? in.get_text() : text;
      categories.note(layout, column, is_null ? kNullCategory : category_code(text), {text, spelling});
    }
    require_intact(!categories.is_crowded(column), "a category has too many values");
  }
  return categories;
}

}  // namespace pgu
