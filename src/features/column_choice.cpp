#include "features/column_choice.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/error.h"

namespace pgu {
namespace {

// Its last word is "id". Words end at anything but a letter or digit, and before a capital after a small
// letter.
bool is_identifier(const OfferedColumn& offered) {
  const std::string_view name = trimmed(offered.column.name);
  if (offered.is_key || equal_ignoring_case(name, "id")) return true;
  if (!lowered(name).ends_with("id")) return false;
  const char before = name[name.size() - 3];
  const bool is_small = (before >= 'a' && before <= 'z') || (before & 0x80) != 0;
  const bool is_capital = before >= 'A' && before <= 'Z';
  return name.ends_with("Id") || (is_small ? name.ends_with("ID") : !is_capital);
}

// The column as the options have it read.
Column as_read(const OfferedColumn& offered, bool as_category, TextReading text) {
  Column column = offered.column;
  if (as_category && offered.may_be_category) column = {column.name, ColumnKind::kCategory};
  if (offered.is_text && text == TextReading::kFold) column.unit = Unit::kFolded;
  if (column.kind == ColumnKind::kNumber && column.unit == Unit::kTimeOfDay)
    column = {column.name, ColumnKind::kBlock, Unit::kClock, 2};
  return column;
}

size_t position_of(const std::vector<std::string>& names, const std::string& name, const char* option) {
  if (const std::optional<size_t> position = find_name(names, name)) return *position;
  throw Error(Fault::kMissingColumn,
              formatted("option \"{}\" names \"{}\", which is not a column of the row", option, name),
              formatted("The row has the columns {}.", listed(names)));
}

void require_unique(const std::vector<std::string>& names, size_t position) {
  if (std::ranges::count(names, names[position]) == 1) return;
  throw Error(Fault::kDuplicateColumn,
              formatted("column name \"{}\" appears more than once in the row", names[position]),
              "Give each column a name of its own with AS.");
}

}  // namespace

ColumnChoice choose_columns(const std::vector<OfferedColumn>& offered, Shape shape,
                            const ReadOptions& options) {
  const std::vector<std::string> names(
      std::from_range, offered | std::views::transform([](const auto& one) { return one.column.name; }));

  ColumnChoice choice{{.shape = shape}};
  std::vector<LeftOut>& left_out = choice.source.left_out.emplace();
  std::vector<size_t> wanted;
  if (options.columns) {
    for (const std::string& name : *options.columns) wanted.push_back(position_of(names, name, "columns"));
  } else if (options.earlier && options.earlier->shape() == shape) {
    for (const Column& column : options.earlier->columns()) {
      const std::optional<size_t> position = find_name(names, column.name);
      if (position) wanted.push_back(*position);
      if (!position) left_out.push_back({column.name, LeftOut::Reason::kAbsent});
    }
  }
  std::vector<size_t> categories;
  for (const std::string& name : options.categories.value_or({}))
    categories.push_back(position_of(names, name, "categories"));
  if (options.earlier && !options.categories) {
    for (const std::string& name : *options.earlier->options().categories)
      categories.push_back(find_name(names, name).value_or(SIZE_MAX));
  }
  const TextReading text =
      options.text.value_or(options.earlier ? *options.earlier->options().text : TextReading::kFold);
  choice.source.columns_named = options.columns.has_value();
  const bool named = options.columns || !wanted.empty();
  if (!named) {
    wanted.resize(offered.size());
    std::ranges::iota(wanted, 0);
  }
  for (const std::string& name : options.exclude) {
    const std::string& excluded = names[position_of(names, name, "exclude")];
    std::erase_if(wanted, [&](size_t position) { return names[position] == excluded; });
  }

  for (const size_t position : wanted) {
    const OfferedColumn& candidate = offered[position];
    if (std::ranges::count(choice.positions, position) > 0) continue;
    const bool as_category = std::ranges::contains(categories, position);
    if (!named && !as_category && is_identifier(candidate)) {
      left_out.push_back({names[position], LeftOut::Reason::kIdentifier});
      continue;
    }
    require_unique(names, position);
    Column column = as_read(candidate, as_category, text);
    if (as_category ? column.kind != ColumnKind::kCategory : !candidate.unusable_type.empty()) {
      choice.source.refusals.push_back(
          {Fault::kWrongType, column.name,
           as_category ? "cannot be a category"
                       : formatted("has type {}, which is not a number, time, category, array or vector",
                                   candidate.unusable_type)});
      continue;
    }
    column.index = choice.positions.size();
    choice.positions.push_back(position);
    choice.source.columns.push_back(std::move(column));
  }
  if (!choice.source.refusals.empty() &&
      !std::ranges::contains(choice.source.columns, Unit::kFolded, &Column::unit))
    throw_refusals(choice.source.refusals);
  for (size_t position = 0; position < names.size(); ++position) {
    if (!std::ranges::contains(wanted, position))
      left_out.push_back({names[position], LeftOut::Reason::kAsked});
  }
  if (choice.positions.empty()) {
    throw Error(Fault::kBadParameter, "expected at least one feature column, got none",
                "Identifiers are left out unless the option \"columns\" names them.");
  }
  return choice;
}

void require_row_for_columns(const ReadOptions& options, const std::string& got) {
  if (!options.columns && options.exclude.empty() && !options.categories) return;
  throw Error(
      Fault::kBadParameter,
      formatted("options \"columns\", \"exclude\" and \"categories\" expect a row as features, got {}", got),
      "Pass the alias of a table or subquery, or build the array from the wanted values only. If a "
      "column has the name of the alias, PostgreSQL passes the column.");
}

void require_sketched_columns(const Source& sketched, const ReadOptions& options) {
  if (sketched.shape == Shape::kPoint) return require_row_for_columns(options, "a sketch of points");
  std::vector<std::string> names = names_of(sketched.columns);
  for (const LeftOut& column : sketched.left_out.value_or({})) names.push_back(column.name);
  std::vector<bool> used(names.size());
  std::fill_n(used.begin(), sketched.columns.size(), true);
  std::vector<bool> wanted = options.columns ? std::vector<bool>(names.size()) : used;
  for (const std::string& name : options.columns.value_or({}))
    wanted[position_of(names, name, "columns")] = true;
  for (const std::string& name : options.exclude) {
    if (sketched.left_out || find_name(names, name)) wanted[position_of(names, name, "exclude")] = false;
  }
  for (const std::string& name : options.categories.value_or({})) {
    const size_t position = position_of(names, name, "categories");
    if (used[position] && sketched.columns[position].kind != ColumnKind::kCategory) wanted[position] = false;
  }
  if (wanted == used) return;
  throw Error(Fault::kBadParameter,
              "options \"columns\", \"exclude\" and \"categories\" are fixed when sketching, got other "
              "columns than the sketch has",
              "Pass them to feature_sketch.");
}

std::string describe_left_out(const Source& source) {
  std::string text;
  for (const auto& [reason, heading] :
       {std::pair(LeftOut::Reason::kIdentifier, "left out as identifiers: "),
        {LeftOut::Reason::kManyValues, "left out for having over 256 values: "},
        {LeftOut::Reason::kAbsent, "in \"init\", but not in the rows: "}}) {
    std::vector<std::string> names;
    for (const LeftOut& column : source.left_out.value_or({})) {
      if (column.reason == reason && !column.announced) names.push_back(column.name);
    }
    if (reason == LeftOut::Reason::kManyValues) std::ranges::sort(names);
    if (!names.empty()) text += (text.empty() ? "" : "; ") + (heading + listed(names));
  }
  return text;
}

std::vector<size_t> match_columns(const Layout& layout, const std::vector<std::string>& names, Shape shape) {
  const std::vector<std::string> needed = names_of(layout.columns());
  std::vector<size_t> positions(needed.size());
  if (shape != Shape::kNamedRow || layout.shape() != Shape::kNamedRow) {
    if (names.size() != needed.size()) {
      throw Error(Fault::kBadData,
                  formatted("expected a row of {} columns, got {}", needed.size(), names.size()),
                  formatted("Without names, columns are matched by position: {}.", listed(needed)));
    }
    std::ranges::iota(positions, 0);
    return positions;
  }
  for (size_t c = 0; c < needed.size(); ++c) {
    const std::optional<size_t> position = find_name(names, needed[c]);
    // Another letter case will do, unless that spelling is a column of the model too.
    if (!position || (names[*position] != needed[c] && std::ranges::count(needed, names[*position]) > 0)) {
      throw Error(
          Fault::kMissingColumn,
          formatted("the model needs the column \"{}\", got {}", needed[c],
                    names.empty() ? "none" : listed(names)),
          formatted("The model's columns are {}. Pass NULL for a value that is unknown.", listed(needed)));
    }
    require_unique(names, *position);
    positions[c] = *position;
  }
  return positions;
}

}  // namespace pgu
