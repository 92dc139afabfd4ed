#include "labels/rules.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/product_limits.h"
#include "base/random.h"
#include "labels/rule_search.h"
#include "rows/canonical_order.h"

namespace pgu::rules {
namespace {

// A column with more is no category, whatever they fold to.
constexpr size_t kMostSpellings = 8 * kMaxCategories;
// Enough to place a threshold within a few rows in a thousand. They cannot spill.
constexpr size_t kSampleRows = 20000;
constexpr size_t kSampleValues = 1000000;

size_t place_of(double label) { return std::isnan(label) ? 0 : static_cast<size_t>(label) + 1; }

}  // namespace

Rules::Rules(Context& context, std::vector<RuleColumn> columns)
    : context_(context),
      columns_(std::move(columns)),
      spellings_(columns_.size()),
      store_(context, {columns_.size() + 1, false}),
      label_rows_(1) {}

double Rules::note_spelling(size_t column, std::string_view text, double code) {
  std::map<double, std::string>& known = spellings_[column];
  if (known.size() > kMostSpellings) return code;
  const auto [entry, is_new] = known.try_emplace(code, text);
  if (entry->second != text) {
    throw Error(
        Fault::kBadData,
        formatted(
            R"(the values "{}" and "{}" of column "{}" have the same checksum, and cannot be told apart)",
            abridged(entry->second), abridged(text), columns_[column].name),
        "Respell one of them.");
  }
  constexpr size_t kEntryBytes = 96;
  if (is_new) spelling_bytes_ += 2 * (text.size() + kEntryBytes);
  if (spelling_bytes_ > memory_.bytes()) {
    memory_ = {};
    memory_ = context_.reserve(1.5 * static_cast<double>(spelling_bytes_), "the values of the categories");
  }
  return code;
}

void Rules::add(const double* row) {
  const size_t place = place_of(row[columns_.size()]);
  if (place > kMostLabels) {
    throw Error(Fault::kLimit, formatted("rules_agg expects at most {} labels, got more", kMostLabels),
                "The label is the second argument. Group rare labels with CASE.");
  }
  label_rows_.resize(std::max(label_rows_.size(), place + 1));
  ++label_rows_[place];
  store_.add(row, {1, 1});
}

Rules::Usable Rules::usable_columns() const {
  Usable usable;
  std::vector<std::string> crowded;
  for (size_t slot = 0; slot < columns_.size(); ++slot) {
    context_.poll();
    RuleColumn column = columns_[slot];
    std::map<std::string, std::map<std::string, double>> values;
    for (const auto& [code, text] : spellings_[slot]) values[column.folds ? folded(text) : text][text] = code;
    if (values.size() > kMaxCategories || spellings_[slot].size() > kMostSpellings) {
      crowded.push_back(column.name);
      continue;
    }
    if (column.is_category() && values.empty()) continue;
    for (const auto& [value, spellings] : values) {
      for (const auto& [text, code] : spellings) column.value_of_code[code] = column.values.size();
      column.values.emplace_back(std::from_range, std::views::keys(spellings));
    }
    usable.columns.push_back(std::move(column));
    usable.slots.push_back(slot);
  }
  if (!crowded.empty()) {
    const std::string message = "left out of the rules for having over 256 values: " + listed(crowded);
    context_.notice(message, message,
                    "Cast a column of numbers or dates, or name it in \"exclude\" to drop this notice.");
  }
  return usable;
}

void Rules::Usable::read(std::span<const double> stored, double* row) const {
  for (size_t c = 0; c < columns.size(); ++c) {
    const double value = stored[slots[c]];
    row[c] = columns[c].is_category() && !std::isnan(value)
                 ? static_cast<double>(columns[c].value_of_code.at(value))
                 : value;
  }
  row[columns.size()] = stored.back();
}

// Each label has an equal part of the sample, so that a rare one is kept whole. A row's chance depends only
// on its values.
std::vector<Rule> Rules::search(const Usable& usable, size_t conditions) const {
  const size_t width = usable.columns.size() + 1;
  const auto labels =
      static_cast<double>(std::ranges::count_if(label_rows_, [](double rows) { return rows > 0; }));
  const double quota = static_cast<double>(std::min(kSampleRows, kSampleValues / width)) / labels;
  Matrix rows(0, width);
  Array<double> weights;
  Array<double> row(width);
  store_.for_each_row([&](const double* stored, double weight) {
    const double step = std::ceil(label_rows_[place_of(stored[columns_.size()])] / quota);
    if (weight < step && to_unit_interval(mix_bits(hash_row(stored, columns_.size()))) * step >= weight)
      return;
    usable.read({stored, columns_.size() + 1}, row.data());
    rows.append(row.data());
    weights.push_back(std::max(weight, step));
  });
  const RuleSample sample(context_, usable.columns, rows, std::move(weights));
  std::vector<Rule> rules(label_rows_.size() - 1);
  context_.pool().make_room(context_.threads() * rows.rows() * (48 + conditions));
  context_.parallel_for(
      rules.size(), static_cast<double>(rules.size() * rows.size() * conditions * conditions),
      [&](size_t label, size_t) {
        context_.set_progress(static_cast<double>(label) / static_cast<double>(rules.size()));
        rules[label] = sample.best_rule(static_cast<double>(label), conditions);
      });
  return rules;
}

std::vector<Rules::Found> Rules::result(size_t conditions) {
  store_.sort();
  context_.set_phase("searching for rules");
  const Usable usable = usable_columns();
  const std::vector<Rule> rules = search(usable, conditions);

  context_.set_phase("running the rules");
  // For each label, the rows that pass, and those of them that have it.
  Matrix totals(rules.size(), 2);
  std::vector<Matrix> parts;
  const auto visit = [&](size_t part, RowStore::StoredTile tile) {
    Array<double> row(usable.columns.size() + 1);
    for (size_t i = 0; i < tile.rows.size(); ++i) {
      usable.read({tile.rows.values[i], columns_.size() + 1}, row.data());
      for (size_t label = 0; label < rules.size(); ++label) {
        if (!rules[label].holds(row.data())) continue;
        parts[part][label][0] += tile.rows.weights[i];
        if (row.back() == static_cast<double>(label)) parts[part][label][1] += tile.rows.weights[i];
      }
    }
  };
  const auto finish = [&](size_t part) {
    for (size_t i = 0; i < totals.size(); ++i) totals.data()[i] += std::exchange(parts[part].data()[i], 0);
  };
  store_.scan({.work_per_row = static_cast<double>(20 * rules.size() * conditions)},
              {[&](size_t count) { parts.assign(count, totals); }, visit, finish});

  std::vector<Found> found;
  found.reserve(rules.size());
  for (size_t label = 0; label < rules.size(); ++label) {
    const double hits = totals[label][1];
    found.push_back({sql_of(rules[label], usable.columns), hits / std::max(totals[label][0], 1.0),
                     hits / label_rows_[label + 1]});
  }
  return found;
}

}  // namespace pgu::rules
