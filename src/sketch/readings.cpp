#include "sketch/readings.h"

#include <algorithm>
#include <ranges>

namespace pgu {
namespace {

// With the items of a list or object, which Value::describe leaves out.
std::string spelled_out(const Value& option) {
  std::vector<std::string> items;
  if (const auto* list = option.as<Value::List>()) {
    for (const Value& item : *list) items.push_back(item.describe());
    return "[" + abridged(listed(items)) + "]";
  }
  const auto* object = option.as<Value::Object>();
  if (object == nullptr) return option.describe();
  for (const auto& [key, member] : *object) items.push_back(in_quotes(key) + ": " + member.describe());
  return "{" + abridged(listed(items)) + "}";
}

bool was_left_out_unasked(const Source& source, const std::string& name) {
  return source.left_out && std::ranges::any_of(*source.left_out, [&](const LeftOut& column) {
           return column.name == name && column.reason != LeftOut::Reason::kAsked;
         });
}

void reconcile(Column& column, const Column& other) {
  const bool is_later_reading =
      other.unit == Unit::kClock
          ? column.kind == ColumnKind::kNumber && column.unit == Unit::kTimeOfDay
          : other.unit == Unit::kFolded && column.kind == ColumnKind::kCategory && other.kind == column.kind;
  if (is_later_reading || (column.width == 0 && column.kind == other.kind && column.unit == other.unit)) {
    column.kind = other.kind;
    column.unit = other.unit;
    column.width = other.width;
  }
  if (!column.srid) column.srid = other.srid;
}

}  // namespace

std::shared_ptr<const Layout> reconciled(const std::shared_ptr<const Layout>& layout, const Layout& other) {
  Source source = layout->source();
  if (!source.columns.front().srid && other.columns().front().srid)
    source.geographic = other.source().geographic;
  for (Column& column : source.columns) {
    const auto match = std::ranges::find(other.columns(), column.name, &Column::name);
    if (match != other.columns().end()) reconcile(column, *match);
  }
  std::erase_if(source.columns, [&](const Column& column) {
    return was_left_out_unasked(other.source(), column.name) &&
           !std::ranges::contains(other.columns(), column.name, &Column::name);
  });
  if (source.columns.empty()) return layout;
  if (source.columns.size() < layout->columns().size()) {
    if (!source.left_out) source.left_out.emplace();
    std::ranges::copy_if(other.source().left_out.value_or({}), std::back_inserter(*source.left_out),
                         [&](const LeftOut& column) {
                           return std::ranges::contains(layout->columns(), column.name, &Column::name);
                         });
  }
  // These apply only once the rows are in, so the later defaults can win.
  const bool robust = layout->scale() == Scale::kStandard && other.scale() == Scale::kAuto;
  const bool predicts = layout->missing() == Missing::kMean && other.missing() == Missing::kPredict;
  const bool folds =
      layout->options().text == TextReading::kExact && other.options().text == TextReading::kFold;
  if (source.columns == layout->columns() && !robust && !predicts && !folds) return layout;
  const std::shared_ptr<const Layout> changed = layout->with_columns(std::move(source));
  ReadOptions options = changed->options();
  if (robust) options.scale = Scale::kAuto;
  if (predicts) options.missing = Missing::kPredict;
  if (folds) options.text = TextReading::kFold;
  return std::make_shared<Layout>(changed->source(), options);
}

void require_same_reading(const Layout& layout, const Layout& other) {
  const auto alike = [](const Column& a, const Column& b) {
    return a.name == b.name && a.kind == b.kind && a.unit == b.unit && a.width == b.width;
  };
  const char* hint = "Make all sketches from the same columns, in the same order, with the same options.";
  for (const auto& [ours, theirs] : std::views::zip(layout.columns(), other.columns()))
    require_same_srid(ours, theirs.srid);
  if (layout.shape() != other.shape() || layout.source().geographic != other.source().geographic ||
      !std::equal(layout.columns().begin(), layout.columns().end(), other.columns().begin(),
                  other.columns().end(), alike)) {
    throw Error(Fault::kBadData,
                formatted("expected rows of {}, got rows of {}", layout.describe(), other.describe()), hint);
  }
  const Value::Object ours = layout.applied_options();
  const Value::Object theirs = other.applied_options();
  for (size_t i = 0; i < ours.size(); ++i) {
    if (ours[i] == theirs[i]) continue;
    throw Error(Fault::kBadParameter,
                formatted("option \"{}\" is fixed when sketching: expected {}, got {}", ours[i].first,
                          spelled_out(ours[i].second), spelled_out(theirs[i].second)),
                hint);
  }
}

}  // namespace pgu
