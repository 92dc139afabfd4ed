#include "sketch/merging_collector.h"

#include "base/error.h"
#include "sketch/sketch.h"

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

}  // namespace

void require_same_reading(const Layout& layout, const Layout& other) {
  const auto alike = [](const Column& a, const Column& b) {
    return a.name == b.name && a.kind == b.kind && a.unit == b.unit &&
           (a.width == b.width || a.width * b.width == 0);
  };
  const char* hint = "Make all sketches from the same columns, in the same order, with the same options.";
  const std::optional<int32_t> srid = other.columns().front().srid;
  require_same_srid(layout.columns().front(), srid);
  // Format 1 kept no SRID, and took only one of them for degrees.
  const bool same_space = layout.source().geographic == other.source().geographic ||
                          layout.columns().front().srid.has_value() != srid.has_value();
  if (layout.shape() != other.shape() || !same_space ||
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

void MergingCollector::add_sketch(Sketch& sketch) {
  for (size_t column = 0; column < layout().columns().size(); ++column) {
    const size_t ours = layout().columns()[column].width;
    const size_t theirs = sketch.layout().columns()[column].width;
    if (ours != theirs && ours * theirs != 0) require_same_reading(layout(), sketch.layout());
    if (ours < theirs) widen(layout().with_width(column, theirs));
    if (theirs < ours) sketch.widen(sketch.layout().with_width(column, ours));
  }
  const bool floats = sketch.format().floats && (format().floats || input_.rows == 0);
  if (floats != format().floats && sketch.sample() != nullptr) {
    store_floats(floats);
    reformat({});
  }
  const InputSummary& other = sketch.input();
  input_.categories.merge(layout(), other.categories);
  account_for_categories();
  input_.rows += other.rows;
  input_.skipped += other.skipped;
  input_.magnitude = std::max(input_.magnitude, other.magnitude);
  input_.estimated |= other.estimated;
  absorb(sketch);
}

}  // namespace pgu
