#include "features/layout.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "features/categories.h"

namespace pgu {
namespace {

Value to_list(const std::vector<std::string>& names) { return Value::List(names.begin(), names.end()); }

}  // namespace

Layout::Layout(Source source, const ReadOptions& options)
    : source_(std::move(source)), options_(options), starts_{0}, asked_(options) {
  for (const Column& column : columns()) starts_.push_back(starts_.back() + column.width);
  require_feature_count(static_cast<double>(slots()));
  for (size_t c = 0; c < columns().size(); ++c) {
    if (columns()[c].kind != ColumnKind::kCategory) continue;
    category_slots_.resize(slots());
    category_slots_[start(c)] = true;
  }

  // One number has no direction, and neither has a place on a map.
  const bool is_vector = shape() == Shape::kPoint && slots() > 1 && !columns().front().srid;
  const Metric usual = options.prefers_cosine && is_vector ? Metric::kCosine : Metric::kEuclidean;
  options_.metric = options.metric.value_or(source_.geographic ? Metric::kHaversine : usual);
  if (options.earlier) inherit(*std::exchange(options_.earlier, nullptr));
  const bool measurements = shape() != Shape::kPoint && metric() != Metric::kHaversine;
  options_.scale = options_.scale.value_or(!measurements    ? Scale::kNone
                                           : options.linear ? Scale::kStandard
                                                            : Scale::kAuto);
  options_.missing = options_.missing.value_or(measurements ? Missing::kPredict : Missing::kSkip);
  options_.text =
      options.text.value_or(options.earlier ? *options.earlier->options_.text : TextReading::kFold);
  resolve_categories(options.earlier.get());
  options_.columns.reset();
  options_.exclude.clear();
  resolve_log();
  resolve_fills();
  for (size_t c = 0; c < columns().size() && !fills_gaps(); ++c) {
    if (columns()[c].width == 0 && find_member(options_.fills, columns()[c].name) == nullptr)
      absent_block_ = c;
  }

  if (metric() != Metric::kHaversine || slots() == 0) return;
  if (slots() != 2 || has_categories()) {
    throw Error(Fault::kBadData,
                formatted("haversine expects a longitude and a latitude, got {}", describe()),
                "Pass ARRAY[longitude, latitude], in degrees.");
  }
  if (scale() != Scale::kNone || !log_slots_.empty()) {
    throw Error(Fault::kBadParameter, "haversine expects plain degrees, got the option \"scale\" or \"log\"",
                "Leave those options out.");
  }
}

// Takes what the user has left open from a model of the same kind of input, less the columns that have gone.
void Layout::inherit(const Layout& earlier) {
  if ((shape() == Shape::kPoint) != (earlier.shape() == Shape::kPoint) ||
      (metric() == Metric::kHaversine) != (earlier.metric() == Metric::kHaversine))
    return;
  const std::vector<std::string> names = names_of(columns());
  const auto is_present = [&](const std::string& name) {
    return shape() == Shape::kPoint || find_name(names, name).has_value();
  };
  if (!options_.scale) options_.scale = earlier.scale();
  if (!options_.missing && options_.fills.empty()) {
    options_.missing = earlier.missing();
    std::ranges::copy_if(earlier.options_.fills, std::back_inserter(options_.fills), is_present,
                         &Value::Object::value_type::first);
  }
  if (!options_.log) {
    options_.log_all = earlier.options_.log_all;
    std::ranges::copy_if(*earlier.options_.log, std::back_inserter(options_.log.emplace()), is_present);
  }
}

// Rewrites `name` in its stored spelling.
std::pair<size_t, size_t> Layout::slots_named(std::string& name, const char* option) const {
  if (shape() == Shape::kPoint) {
    size_t position = 0;
    const char* end = name.data() + name.size();
    const auto parsed =
        std::from_chars(name.data() + (lowered(name).starts_with('f') ? 1 : 0), end, position);
    if (parsed.ptr == end && position >= 1 && (position <= slots() || slots() == 0)) {
      name = formatted("f{}", position);
      return {std::min(position - 1, slots()), std::min(position, slots())};
    }
    throw Error(Fault::kMissingColumn,
                formatted("option \"{}\" names \"{}\", which is not a feature", option, name),
                "The elements of an array are named f1, f2 and so on. To use column names, pass a row.");
  }
  const std::vector<std::string> names = names_of(columns());
  const std::optional<size_t> column = find_name(names, name);
  if (!column) {
    throw Error(Fault::kMissingColumn,
                formatted("option \"{}\" names \"{}\", which is not a column in use", option, name),
                formatted("The columns in use are {}.", listed(names)));
  }
  name = names[*column];
  return {start(*column), start(*column + 1)};
}

void Layout::resolve_categories(const Layout* earlier) {
  const std::vector<std::string> asked = options_.categories.value_or(
      earlier != nullptr ? *earlier->options_.categories : std::vector<std::string>());
  std::vector<std::string>& names = options_.categories.emplace();
  for (const Column& column : columns()) {
    if (column.kind == ColumnKind::kCategory && find_name(asked, column.name)) names.push_back(column.name);
  }
}

void Layout::resolve_log() {
  std::vector<bool> logged(slots(), options_.log_all);
  std::vector<std::string>& names = options_.log ? *options_.log : options_.log.emplace();
  for (std::string& name : names) {
    const auto [first, last] = slots_named(name, "log");
    if (first < last && is_category(first)) {
      throw Error(Fault::kBadParameter,
                  formatted("option \"log\" expects numbers, got the category \"{}\"", name),
                  "Leave that column out of \"log\".");
    }
    for (size_t slot = first; slot < last; ++slot) logged[slot] = true;
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  for (size_t c = 0; c < columns().size(); ++c) {
    if (columns()[c].kind == ColumnKind::kCategory || columns()[c].unit == Unit::kClock) continue;
    for (size_t slot = start(c); slot < start(c + 1); ++slot) {
      if (logged[slot]) log_slots_.push_back(slot);
    }
  }
}

void Layout::resolve_fills() {
  if (options_.fills.empty()) return;
  fills_.assign(slots(), kMissing);
  folded_fills_.resize(columns().size());
  for (auto& [name, fill] : options_.fills) {
    const auto [first, last] = slots_named(name, "missing");
    const bool category = first < last && is_category(first);
    if (category && (fill.as<bool>() != nullptr || fill.as<double>() != nullptr)) fill = fill.describe();
    const auto* text = fill.as<std::string>();
    const auto* number = fill.as<double>();
    if (category ? text == nullptr : number == nullptr || !(std::abs(*number) <= kMaxMagnitude)) {
      throw Error(Fault::kBadParameter,
                  formatted("option \"missing\" expects {} for \"{}\", got {}",
                            category ? "a label" : "a number", name, fill.describe()),
                  "For example: {\"missing\": {\"discount\": 0, \"plan\": \"free\"}}.");
    }
    if (first == last) continue;
    const size_t column = column_of(first);
    const Unit unit = columns()[column].unit;
    if (category) folded_fills_[column] = unit == Unit::kFolded ? folded(*text) : *text;
    for (size_t slot = first; slot < last; ++slot) {
      fills_[slot] = category               ? category_code(folded_fills_[column])
                     : unit == Unit::kClock ? clock_point(*number)[slot - first]
                                            : *number + 0.0;
    }
  }
  std::ranges::sort(options_.fills, {}, &Value::Object::value_type::first);
  const auto repeated = std::ranges::adjacent_find(options_.fills, {}, &Value::Object::value_type::first);
  if (repeated == options_.fills.end()) return;
  throw Error(Fault::kBadParameter,
              formatted("option \"missing\" expects one fill for \"{}\", got several", repeated->first),
              "Name each column once.");
}

CategoryText Layout::category_fill(size_t column) const {
  const Value* fill = find_member(options_.fills, columns()[column].name);
  return fill != nullptr ? CategoryText{folded_fills_[column], *fill->as<std::string>()} : CategoryText();
}

size_t Layout::column_of(size_t slot) const {
  return static_cast<size_t>(std::ranges::upper_bound(starts_, slot) - starts_.begin()) - 1;
}

std::string Layout::slot_name(size_t slot) const {
  if (shape() == Shape::kPoint) return "f" + std::to_string(slot + 1);
  const size_t index = column_of(slot);
  const Column& column = columns()[index];
  if (column.kind != ColumnKind::kBlock) return column.name;
  if (column.unit == Unit::kClock) return column.name + (slot == start(index) ? "[cos]" : "[sin]");
  return column.name + "[" + std::to_string(slot - start(index) + 1) + "]";
}

Value::Object Layout::applied_options() const {
  Value::Object applied;
  applied.emplace_back("scale", kScaleNames[static_cast<size_t>(scale())]);
  applied.emplace_back("missing", options_.fills.empty()
                                      ? Value(kMissingNames[static_cast<size_t>(missing())])
                                      : Value(options_.fills));
  applied.emplace_back("log", options_.log_all ? Value(true) : to_list(*options_.log));
  if (shape() != Shape::kPoint) applied.emplace_back("columns", to_list(names_of(columns())));
  if (has_categories()) {
    applied.emplace_back("text", kTextNames[static_cast<size_t>(*options_.text)]);
    applied.emplace_back("categories", to_list(*options_.categories));
  }
  return applied;
}

std::string Layout::describe() const {
  if (shape() == Shape::kPoint) return formatted("{} values", slots());
  std::vector<std::string> names;
  for (const Column& column : columns()) {
    names.push_back(column.name + (column.kind == ColumnKind::kBlock      ? formatted("[{}]", column.width)
                                   : column.kind == ColumnKind::kCategory ? " (category)"
                                                                          : ""));
  }
  return "columns " + listed(names);
}

std::shared_ptr<const Layout> Layout::with_block(size_t column, size_t width, std::optional<int32_t> srid,
                                                 bool in_degrees) const {
  Source wider = source_;
  wider.columns[column].width = width;
  wider.columns[column].srid = srid;
  if (!in_degrees || columns().size() > 1) return with_columns(std::move(wider));
  wider.geographic = true;
  return std::make_shared<Layout>(std::move(wider), asked_);
}

std::shared_ptr<const Layout> Layout::with_columns(Source source) const {
  ReadOptions options = options_;
  const std::vector<std::string> names = names_of(source.columns);
  const auto has_gone = [&](const std::string& name) {
    return shape() != Shape::kPoint && !std::ranges::contains(names, name);
  };
  std::erase_if(*options.log, has_gone);
  std::erase_if(options.fills, [&](const auto& fill) { return has_gone(fill.first); });
  return std::make_shared<Layout>(std::move(source), options);
}

std::shared_ptr<const Layout> Layout::without(size_t column, LeftOut::Reason reason) const {
  Source narrower = source_;
  narrower.columns.erase(narrower.columns.begin() + static_cast<ptrdiff_t>(column));
  if (!narrower.left_out) narrower.left_out.emplace();
  narrower.left_out->push_back({columns()[column].name, reason});
  return with_columns(std::move(narrower));
}

void Layout::apply_log(Matrix& rows) const {
  for (const size_t slot : log_slots_) {
    for (size_t i = 0; i < rows.rows(); ++i) rows[i][slot] = std::asinh(rows[i][slot]);
  }
}

size_t latitude_slot(const Layout& layout) {
  const std::vector<Column>& columns = layout.columns();
  if (columns.size() != 2) return 1;
  const auto is_latitude = [](const Column& column) {
    const std::string name = lowered(column.name);
    return name.starts_with("lat") || name.ends_with("lat") || name.ends_with("latitude");
  };
  return is_latitude(columns[0]) && !is_latitude(columns[1]) ? 0 : 1;
}

}  // namespace pgu
