#include "features/text_columns.h"

#include <algorithm>

#include "base/product_limits.h"
#include "features/text_values.h"

namespace pgu {
namespace {

// Up to this many different numbers may well be grades or sizes.
constexpr size_t kMostNumbersAsCategory = 20;

bool is_declared(const Layout& layout, size_t column) {
  return std::ranges::contains(*layout.options().categories, layout.columns()[column].name);
}

// Without it there would be nothing to fit, or the user has asked for it.
bool is_needed(const Layout& layout, size_t column) {
  return layout.source().columns_named || layout.columns().size() == 1 || is_declared(layout, column);
}

}  // namespace

void TextColumns::Verdict::add(std::string_view spelling) {
  const TextKind kind = kind_of_text(spelling);
  ++values;
  numbers += kind == TextKind::kNumber ? 1 : 0;
  dates += kind == TextKind::kDate ? 1 : 0;
  has_codes |= kind == TextKind::kCode;
  const bool casts = kind == TextKind::kDate || parse_number(spelling);
  if (!casts && (misfit.empty() || spelling < misfit)) misfit = spelling;
}

bool TextColumns::Verdict::needs_cast() const {
  return values > kMostNumbersAsCategory && !has_codes && 2 * (numbers + dates) > values;
}

TextColumns::Verdict TextColumns::judge(const Layout& layout, size_t column, const Categories& values) {
  Verdict verdict;
  if (layout.columns()[column].unit != Unit::kFolded || values.of(column).size() <= kMostNumbersAsCategory ||
      is_declared(layout, column))
    return verdict;
  for (const Categories::Entry& entry : values.of(column)) {
    if (entry.code != kNullCategory) verdict.add(entry.spelling);
  }
  return verdict;
}

bool TextColumns::admit_crowded(const Layout& layout, size_t column, const Categories& values) {
  Verdict verdict = judge(layout, column, values);
  if (!verdict.needs_cast() && !is_needed(layout, column)) return true;
  watched_.emplace(layout.columns()[column].name, std::move(verdict));
  return false;
}

bool TextColumns::watch(const Layout& layout, size_t column, std::string_view spelling) {
  Verdict& verdict = watched_.at(layout.columns()[column].name);
  // The first values have decided whether most are numbers. Later ones may repeat, and only add to the
  // evidence.
  Verdict later = verdict;
  if (verdict.values > 0) later.add(spelling);
  verdict.misfit = std::move(later.misfit);
  verdict.has_codes = later.has_codes;
  return verdict.has_codes && !is_needed(layout, column);
}

void TextColumns::require_usable(const Layout& layout, const Categories& values) const {
  std::vector<Refusal> refusals = layout.source().refusals;
  for (size_t column = 0; column < layout.columns().size(); ++column) {
    const std::string& name = layout.columns()[column].name;
    const Verdict verdict = watched_.contains(name) ? watched_.at(name) : judge(layout, column, values);
    if (verdict.needs_cast()) {
      const std::string misfit =
          verdict.misfit.empty() ? ""
                                 : formatted(", of which \"{}\" would not cast", abridged(verdict.misfit));
      refusals.push_back({Fault::kWrongType, name,
                          formatted("holds {} as text{}",
                                    verdict.dates > verdict.numbers ? "dates or times" : "numbers", misfit),
                          !values.is_crowded(column)});
    } else if (values.is_crowded(column)) {
      refusals.push_back(
          {Fault::kLimit, name, formatted("has more than {} different values", kMaxCategories)});
    }
  }
  if (!refusals.empty()) throw_refusals(refusals);
}

}  // namespace pgu
