#include "data/layout.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/product_limits.h"
#include "base/text.h"
#include "data/categories.h"
#include "kernels/rows.h"

namespace pgu {
namespace {

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

Value to_list(const std::vector<std::string>& names) { return Value::List(names.begin(), names.end()); }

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

std::string describe_columns(const Layout& layout) {
  if (layout.shape() == Shape::kPoint) return concat(layout.slots(), " values");
  std::vector<std::string> names;
  for (const Column& column : layout.columns()) {
    names.push_back(column.name + (column.kind == ColumnKind::kBlock      ? concat("[", column.width, "]")
                                   : column.kind == ColumnKind::kCategory ? " (category)"
                                                                          : ""));
  }
  return "columns " + listed(names);
}

}  // namespace

Layout::Layout(Source source, const ReadOptions& options)
    : source_(std::move(source)), options_(options), starts_{0} {
  for (const Column& column : columns()) starts_.push_back(starts_.back() + column.width);
  if (slots() > kMaxFeatures) {
    throw Error(Fault::kLimit, concat("expected at most ", kMaxFeatures, " features, got ", slots()),
                "Use fewer features.");
  }
  for (size_t c = 0; c < columns().size(); ++c) {
    if (columns()[c].kind != ColumnKind::kCategory) continue;
    category_slots_.resize(slots());
    category_slots_[start(c)] = true;
  }

  options_.metric = options.metric.value_or(source_.geographic ? Metric::kHaversine : Metric::kEuclidean);
  if (options.earlier) inherit(*std::exchange(options_.earlier, nullptr));
  const bool measurements = shape() != Shape::kPoint && metric() != Metric::kHaversine;
  options_.scale = options_.scale.value_or(measurements ? Scale::kStandard : Scale::kNone);
  options_.missing = options_.missing.value_or(measurements ? Missing::kMean : Missing::kSkip);
  options_.columns.reset();
  options_.exclude.clear();
  resolve_log();
  resolve_fills();
  for (size_t c = 0; c < columns().size() && missing() != Missing::kMean; ++c) {
    if (columns()[c].width == 0 && find_member(options_.fills, columns()[c].name) == nullptr)
      absent_block_ = c;
  }

  if (metric() != Metric::kHaversine || slots() == 0) return;
  if (slots() != 2 || has_categories()) {
    throw Error(Fault::kBadData,
                concat("haversine expects a longitude and a latitude, got ", describe_columns(*this)),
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
      name = concat("f", position);
      return {std::min(position - 1, slots()), std::min(position, slots())};
    }
    throw Error(Fault::kMissingColumn,
                concat("option \"", option, "\" names ", in_quotes(name), ", which is not a feature"),
                "The elements of an array are named f1, f2 and so on. To use column names, pass a row.");
  }
  const std::vector<std::string> names = names_of(columns());
  const std::optional<size_t> column = find_name(names, name);
  if (!column) {
    throw Error(Fault::kMissingColumn,
                concat("option \"", option, "\" names ", in_quotes(name), ", which is not a column in use"),
                concat("The columns in use are ", listed(names), "."));
  }
  name = names[*column];
  return {start(*column), start(*column + 1)};
}

void Layout::resolve_log() {
  std::vector<bool> logged(slots(), options_.log_all);
  std::vector<std::string>& names = options_.log ? *options_.log : options_.log.emplace();
  for (std::string& name : names) {
    const auto [first, last] = slots_named(name, "log");
    if (first < last && is_category(first)) {
      throw Error(Fault::kBadParameter,
                  concat("option \"log\" expects numbers, got the category ", in_quotes(name)),
                  "Leave that column out of \"log\".");
    }
    for (size_t slot = first; slot < last; ++slot) logged[slot] = true;
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  for (size_t slot = 0; slot < slots(); ++slot) {
    if (logged[slot] && !is_category(slot)) log_slots_.push_back(slot);
  }
}

void Layout::resolve_fills() {
  if (options_.fills.empty()) return;
  fills_.assign(slots(), kMissing);
  for (auto& [name, fill] : options_.fills) {
    const auto [first, last] = slots_named(name, "missing");
    const bool category = first < last && is_category(first);
    if (category && fill.as<bool>() != nullptr) fill = fill.describe();
    const auto* label = fill.as<std::string>();
    const auto* number = fill.as<double>();
    if (category ? label == nullptr : number == nullptr || !(std::abs(*number) <= kMaxMagnitude)) {
      throw Error(Fault::kBadParameter,
                  concat("option \"missing\" expects ", category ? "a label" : "a number", " for ",
                         in_quotes(name), ", got ", fill.describe()),
                  "For example: {\"missing\": {\"discount\": 0, \"plan\": \"free\"}}.");
    }
    for (size_t slot = first; slot < last; ++slot)
      fills_[slot] = category ? category_code(*label) : *number + 0.0;
  }
  std::sort(options_.fills.begin(), options_.fills.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  const auto repeated = std::adjacent_find(options_.fills.begin(), options_.fills.end(),
                                           [](const auto& a, const auto& b) { return a.first == b.first; });
  if (repeated == options_.fills.end()) return;
  throw Error(Fault::kBadParameter,
              concat("option \"missing\" expects one fill for ", in_quotes(repeated->first), ", got several"),
              "Name each column once.");
}

const std::string* Layout::category_fill(size_t column) const {
  const Value* fill = find_member(options_.fills, columns()[column].name);
  return fill != nullptr ? fill->as<std::string>() : nullptr;
}

std::string Layout::slot_name(size_t slot) const {
  if (shape() == Shape::kPoint) return "f" + std::to_string(slot + 1);
  const auto index =
      static_cast<size_t>(std::upper_bound(starts_.begin(), starts_.end(), slot) - starts_.begin()) - 1;
  const Column& column = columns()[index];
  if (column.kind != ColumnKind::kBlock) return column.name;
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
  return applied;
}

std::shared_ptr<const Layout> Layout::with_width(size_t column, size_t width) const {
  Source wider = source_;
  wider.columns[column].width = width;
  return std::make_shared<Layout>(std::move(wider), options_);
}

void Layout::require_same_reading(const Layout& other) const {
  const auto alike = [](const Column& a, const Column& b) {
    return a.name == b.name && a.kind == b.kind && a.unit == b.unit &&
           (a.width == b.width || a.width * b.width == 0);
  };
  const char* hint = "Make all sketches from the same columns, in the same order, with the same options.";
  const std::optional<int32_t> srid = other.columns().front().srid;
  require_same_srid(columns().front(), srid);
  // Format 1 kept no SRID, and took only one of them for degrees.
  const bool same_space = source_.geographic == other.source_.geographic ||
                          columns().front().srid.has_value() != srid.has_value();
  if (shape() != other.shape() || !same_space ||
      !std::equal(columns().begin(), columns().end(), other.columns().begin(), other.columns().end(),
                  alike)) {
    throw Error(
        Fault::kBadData,
        concat("expected rows of ", describe_columns(*this), ", got rows of ", describe_columns(other)),
        hint);
  }
  const Value::Object ours = applied_options();
  const Value::Object theirs = other.applied_options();
  for (size_t i = 0; i < ours.size(); ++i) {
    if (ours[i] == theirs[i]) continue;
    throw Error(Fault::kBadParameter,
                concat("option ", in_quotes(ours[i].first), " is fixed when sketching: expected ",
                       spelled_out(ours[i].second), ", got ", spelled_out(theirs[i].second)),
                hint);
  }
}

double Layout::prepared_magnitude(double* raw) const {
  constexpr double kSkip = -1;
  double largest = kernels::tidy_values(raw, slots());
  if (!(largest <= kMaxMagnitude) || slots() == 0 || absent_block_)
    largest = prepare_incomplete(raw).value_or(kSkip);
  if (largest == kSkip || metric() == Metric::kEuclidean) return largest;
  if (metric() == Metric::kHaversine) check_place(raw);
  if (metric() == Metric::kCosine && largest == 0) return kSkip;
  return largest;
}

std::optional<double> Layout::prepare_incomplete(double* raw) const {
  if (std::none_of(raw, raw + slots(), [](double x) { return std::isfinite(x); })) return std::nullopt;
  double largest = 0;
  for (size_t slot = 0; slot < slots(); ++slot) {
    double& value = raw[slot];
    if (!std::isfinite(value)) value = fill(slot);
    if (std::abs(value) > kMaxMagnitude) {
      throw Error(Fault::kOutOfRange,
                  concat("expected values up to ", kMaxMagnitude, " in size, got ", value, " in ",
                         in_quotes(slot_name(slot))),
                  "Divide the feature by a constant, or filter such rows out.");
    }
    if (!std::isnan(value)) {
      largest = std::max(largest, std::abs(value));
    } else if (is_category(slot)) {
      value = kNullCategory;
    } else if (missing() == Missing::kSkip) {
      return std::nullopt;
    } else if (missing() == Missing::kError) {
      throw_missing(slot_name(slot));
    }
  }
  if (!absent_block_) return largest;
  if (missing() == Missing::kError) throw_missing(columns()[*absent_block_].name);
  return std::nullopt;
}

void Layout::throw_missing(const std::string& name) {
  throw Error(Fault::kMissingValue,
              concat("expected a number in ", in_quotes(name), ", got NULL, NaN or infinity"),
              "Set the option \"missing\" to \"skip\" or \"mean\", or filter such rows out.");
}

void Layout::check_place(const double* raw) const {
  const size_t latitude = latitude_slot(*this);
  if (std::abs(raw[latitude]) > 90 || std::abs(raw[1 - latitude]) > 360) {
    throw Error(Fault::kOutOfRange,
                concat("expected a longitude within 360 and a latitude within 90 degrees, got ",
                       raw[1 - latitude], " and ", raw[latitude]),
                "Longitude comes first. For projected coordinates use the metric \"euclidean\".");
  }
}

void Layout::apply_log(Matrix& rows) const {
  for (const size_t slot : log_slots_) {
    for (size_t i = 0; i < rows.rows(); ++i) rows[i][slot] = std::asinh(rows[i][slot]);
  }
}

void require_same_srid(const Column& expected, std::optional<int32_t> srid) {
  if (!expected.srid || !srid || expected.srid == srid) return;
  throw Error(Fault::kBadData,
              concat("expected points of SRID ", *expected.srid, ", got one of SRID ", *srid),
              *srid == 0 ? "Name the point's reference system with ST_SetSRID."
                         : "Convert the points with ST_Transform.");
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

void Layout::write(ByteWriter& out) const {
  out.put(shape());
  out.put(source_.geographic);
  out.put_count(columns().size());
  for (const Column& column : columns()) {
    out.put_text(column.name);
    out.put(column.kind);
    out.put(column.unit);
    out.put_count(column.width);
    out.put(column.srid.has_value());
    if (column.srid) out.put(*column.srid);
  }
  out.put(scale());
  out.put(missing());
  out.put(metric());
  out.put(options_.log_all);
  out.put_texts(*options_.log);
  out.put_value(options_.fills);
}

Layout Layout::read(ByteReader& in) {
  constexpr size_t kMaxNameBytes = 256;
  Source source;
  source.shape = in.get_enum(Shape::kPositionalRow);
  source.geographic = in.get_flag();
  const bool point = source.shape == Shape::kPoint;
  for (size_t left = in.get_count(1, point ? 1 : kMaxColumns); left > 0; --left) {
    Column column{in.get_text(), in.get_enum(ColumnKind::kBlock), in.get_enum(Unit::kCaseless)};
    const bool block = column.kind == ColumnKind::kBlock;
    column.width = in.get_count(block ? 0 : 1, block ? kMaxFeatures : 1);
    if (in.format() >= 2 && in.get_flag()) column.srid = in.get<int32_t>();
    require_intact((block || !point) && column.name.size() <= kMaxNameBytes, "a column is malformed");
    source.columns.push_back(std::move(column));
  }
  ReadOptions options;
  options.scale = in.get_enum(Scale::kStandard);
  options.missing = in.get_enum(Missing::kError);
  options.metric = in.get_enum(Metric::kHaversine);
  options.log_all = in.get_flag();
  const size_t most_names = point ? kMaxFeatures : kMaxColumns;
  options.log = in.get_texts(most_names);
  options.fills = in.get_object();
  require_intact(options.fills.size() <= most_names, "a count is out of range");
  try {
    return {std::move(source), options};
  } catch (const Error&) {
    throw_damaged("its options do not fit its columns");
  }
}

}  // namespace pgu
