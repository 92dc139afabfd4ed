#include "pg/functions/score_site.h"

#include "base/error.h"
#include "kernels/rows.h"
#include "pg/input/json.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {
namespace {

std::vector<std::string> column_names(Datum array, size_t columns) {
  auto* list = detoasted<ArrayType>(array);
  Datum* elements = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  call_postgres(
      [&] { deconstruct_array(list, TEXTOID, -1, false, TYPALIGN_INT, &elements, &nulls, &count); });
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) {
    if (!nulls[i]) names.emplace_back(to_utf8(content_bytes(elements[i])));
  }
  if (names.size() == columns && std::cmp_equal(count, columns)) return names;
  throw Error(Fault::kBadParameter,
              formatted("expected a name for each of {} columns, got {}{}", columns, names.size(),
                        std::cmp_equal(count, names.size()) ? "" : " and NULL"),
              "Pass the names in the order of the columns, or NULL for all to match them by position.");
}

}  // namespace

ScoreSite::ScoreSite(FunctionCallInfo fcinfo) : model_(fcinfo), type_(Type::of(argument_type(fcinfo, 1))) {
  if (type_.form != Form::kRow) points_.emplace(type_);
}

ScoreSite::ScoreSite(FunctionCallInfo fcinfo, OfColumns) : model_(fcinfo) {
  const auto* call = reinterpret_cast<const FuncExpr*>(fcinfo->flinfo->fn_expr);
  if (call == nullptr || !IsA(call, FuncExpr) || call->funcvariadic || PG_NARGS() <= kFirstColumnArgument) {
    throw Error(Fault::kWrongType, "expected each column as an argument of its own, got one list",
                "Leave out VARIADIC, or pass the array to the function without _of_columns in its name.");
  }
  for (int i = kFirstColumnArgument; i < PG_NARGS(); ++i) column_types_.push_back(argument_type(fcinfo, i));
  names_are_constant_ = IsA(lsecond(call->args), Const);
}

const double* ScoreSite::point(FunctionCallInfo fcinfo, const CachedModel& cached) {
  const Encoding& encoding = cached.model.encoding;
  if (takes_columns()) {
    if (unlikely(!rows_ || !names_are_constant_)) follow_names(fcinfo->args[1]);
    const NullableDatum* columns = fcinfo->args + kFirstColumnArgument;
    // Layout::prepare has nothing to do for such a row.
    if (bound_columns_ == cached.column_list && encoding.layout().metric() == Metric::kEuclidean &&
        rows_->read_complete_numbers(columns, raw_.slots))
      return point_of_raw(encoding);
    if (!read_fields(columns, cached)) return nullptr;
  } else if (cached.plain_width != 0 && type_.is_block()) {
    points_->read(PG_GETARG_DATUM(1), Unit::kPlain, raw_.slots);
    if (likely(raw_.slots.size() == cached.plain_width &&
               kernels::tidy_values(raw_.slots.data(), cached.plain_width) <= kMaxMagnitude))
      return raw();
    if (!check_point(encoding.layout())) return nullptr;
  } else if (!read(PG_GETARG_DATUM(1), cached)) {
    return nullptr;
  }
  if (encoding.layout().has_categories())
    encoding.categories().mark_unseen(encoding.layout(), raw_.slots.data(), raw_.texts);
  return encoding.layout().prepare(raw_.slots.data()) ? point_of_raw(encoding) : nullptr;
}

inline const double* ScoreSite::point_of_raw(const Encoding& encoding) {
  if (encoding.is_identity()) return raw();
  point_.resize(encoding.width());
  encoding.raw_to_points(raw(), 1, point_.data());
  return point_.data();
}

bool ScoreSite::read(Datum features, const CachedModel& cached) {
  if (!points_) return read_row(features, cached);
  const Layout& layout = cached.model.encoding.layout();
  if (layout.shape() != Shape::kPoint && !type_.is_block()) {
    if (const std::optional<Value> json = json_object_in(features)) {
      read_json_object(*json->as<Value::Object>(), layout, raw_);
      return true;
    }
  }
  points_->read(features, layout.shape() == Shape::kPoint ? layout.columns().front().unit : Unit::kPlain,
                raw_.slots);
  points_->fit_place(layout, raw_.slots);
  return likely(raw_.slots.size() == layout.slots() && !layout.has_categories()) || check_point(layout);
}

bool ScoreSite::read_row(Datum features, const CachedModel& cached) {
  auto* row = row_header(features);
  if (unlikely(!rows_ || !rows_->reads(row))) {
    bound_columns_.reset();
    rows_.emplace(row);
  }
  return read_fields(row, cached);
}

void ScoreSite::follow_names(const NullableDatum& names) {
  const std::string_view bytes = names.isnull ? "" : content_bytes(names.value);
  if (rows_ && bytes == names_) return;
  bound_columns_.reset();
  rows_.reset();
  names_ = bytes;
  rows_.emplace(column_types_,
                names.isnull ? std::vector<std::string>() : column_names(names.value, column_types_.size()));
}

template <class Row>
bool ScoreSite::read_fields(Row row, const CachedModel& cached) {
  const Layout& layout = cached.model.encoding.layout();
  if (layout.shape() == Shape::kPoint) {
    rows_->read_as_point(row, raw_.slots);
    return check_point(layout);
  }
  if (unlikely(bound_columns_ != cached.column_list)) {
    bound_columns_.reset();
    rows_->bind(layout, match_columns(layout, rows_->names(), rows_->shape()));
    bound_columns_ = cached.column_list;
  }
  rows_->read(row, layout, raw_);
  return true;
}

// A literal, and a string from most drivers, arrives as text.
std::optional<Value> ScoreSite::json_object_in(Datum features) const {
  Value json;
  if (type_.form == Form::kJsonb) {
    json = from_jsonb(features);
  } else if (type_.form == Form::kJson || type_.is_text()) {
    const std::string_view text = text_of(type_.form, features);
    if (text.find('{') != std::string_view::npos && text.find('"') != std::string_view::npos)
      json = from_json_text(text);
  }
  if (json.as<Value::Object>() == nullptr) return std::nullopt;
  return json;
}

// False for an empty point.
bool ScoreSite::check_point(const Layout& layout) const {
  if (raw_.slots.empty()) return false;
  if (layout.shape() == Shape::kPoint) {
    if (raw_.slots.size() != layout.slots()) throw_wrong_width(layout.columns().front(), raw_.slots.size());
    return true;
  }

  const std::string hint = formatted(
      "The model's columns are {}. Pass a row that has them. If a column has the name of the alias, "
      "PostgreSQL passes the column.",
      listed(names_of(layout.columns())));
  if (layout.has_categories())
    throw Error(Fault::kWrongType, formatted("expected a row with categories, got type {}", type_.name()),
                hint);
  throw Error(Fault::kBadData, formatted("expected {} features, got {}", layout.slots(), raw_.slots.size()),
              hint);
}

}  // namespace pgu::pg
