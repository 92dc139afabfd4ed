// rules_agg.

#include <cfloat>
#include <ranges>

#include "base/error.h"
#include "features/column_choice.h"
#include "fit/known_members.h"
#include "fit/option.h"
#include "labels/rules.h"
#include "pg/input/group_options.h"
#include "pg/input/label_names.h"
#include "pg/input/numbers.h"
#include "pg/input/row_reader.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

namespace pgu::pg {
namespace {

using Kind = rules::RuleColumn::Kind;

constexpr Option<size_t> kConditions = count_option("conditions", 1, 16, 6);

Kind kind_of(const Type& type) {
  switch (type.form) {
    case Form::kMoney:
      return Kind::kMoney;
    case Form::kDate:
      return Kind::kDate;
    case Form::kTimestamp:
      return type.oid == TIMESTAMPTZOID ? Kind::kTimestampWithZone : Kind::kTimestamp;
    case Form::kTime:
      return Kind::kTime;
    case Form::kTimeWithZone:
    case Form::kInterval:
      return Kind::kSeconds;
    case Form::kBoolean:
      return Kind::kBoolean;
    default:
      return type.is_number() ? Kind::kNumber : Kind::kText;
  }
}

// As SQL orders it: NaN is above every number, and an infinite time is no gap.
double ordered_value(const RowReader::Cell& cell) {
  const double value = number_to_double(cell.type.form, cell.datum);
  if (!std::isnan(value)) return std::clamp(value, -DBL_MAX, DBL_MAX) + 0.0;
  const bool is_past = cell.type.form == Form::kDate ? DatumGetDateADT(cell.datum) < 0
                       : cell.type.form == Form::kTimestamp
                           ? DatumGetTimestamp(cell.datum) < 0
                           : cell.type.form == Form::kInterval && DatumGetIntervalP(cell.datum)->month < 0;
  return is_past ? -DBL_MAX : DBL_MAX;
}

// The attribute of the row, from 0, that is the label itself, as in rules_agg(c, c.segment). A rule on it
// would say nothing.
std::optional<int> attribute_of_label(FunctionCallInfo fcinfo) {
  const Aggref* call = AggGetAggref(fcinfo);
  if (call == nullptr) return std::nullopt;
  const auto argument = [&](int index) {
    return static_cast<const TargetEntry*>(list_nth(call->args, index))->expr;
  };
  if (IsA(argument(0), RowExpr)) {
    const List* columns = reinterpret_cast<const RowExpr*>(argument(0))->args;
    for (int i = 0; i < list_length(columns); ++i) {
      if (call_postgres([&] { return equal(list_nth(columns, i), argument(1)); })) return i;
    }
  }
  if (!IsA(argument(0), Var) || !IsA(argument(1), Var)) return std::nullopt;
  const auto* row = reinterpret_cast<const Var*>(argument(0));
  const auto* label = reinterpret_cast<const Var*>(argument(1));
  return row->varnosyn != 0 && row->varattnosyn == 0 && row->varnosyn == label->varnosyn
             ? std::optional(label->varattnosyn - 1)
             : std::nullopt;
}

struct RuleSite {
  explicit RuleSite(FunctionCallInfo fcinfo)
      : query(Query::of(fcinfo)), labels(fcinfo, 2), label_attribute(attribute_of_label(fcinfo)) {
    if (const Type type = Type::of(argument_type(fcinfo, 1)); type.form != Form::kRow)
      refuse("type " + type.name());
  }

  [[noreturn]] static void refuse(const std::string& got) {
    throw Error(Fault::kWrongType, "rules_agg expects a row with named columns, got " + got,
                "Pass the alias of a table or subquery. If a column has the name of the alias, PostgreSQL "
                "passes the column.");
  }

  std::shared_ptr<Query> query;
  NamedLabelType labels;
  std::optional<int> label_attribute;
};

class RuleState {
 public:
  RuleState(FunctionCallInfo fcinfo, RuleSite& site)
      : query_(site.query),
        site_(site),
        options_(fcinfo, 3, "rules_agg"),
        labels_(query_->enter(), aggregate_memory(fcinfo), site.labels) {
    const Value::Object given = known_members(
        "rules_agg", {kConditions.key, "columns", "exclude", "categories"}, options_.value(fcinfo));
    for (const auto& [key, value] : given) {
      const OptionValue option(key, value);
      if (key == kConditions.key) conditions_ = static_cast<size_t>(option.number(kConditions));
      if (key == "columns") read_.columns = option.names();
      if (key == "exclude") read_.exclude = option.names();
      if (key == "categories") read_.categories = option.names();
    }
  }

  void add(FunctionCallInfo fcinfo) {
    options_.require_same(fcinfo);
    if (PG_ARGISNULL(1)) return;
    HeapTupleHeader row = row_header(PG_GETARG_DATUM(1));
    if (!reader_) start(row);
    if (!reader_->reads(row))
      throw Error(Fault::kWrongType, "expected rows of one type, got rows with different columns",
                  "Cast the rows to a common type.");
    reader_->deform(row);
    for (size_t c = 0; c < positions_.size(); ++c) {
      const RowReader::Cell cell = reader_->cell(positions_[c]);
      if (cell.is_null || !rules_->columns()[c].is_category()) {
        slots_[c] = cell.is_null ? kMissing : ordered_value(cell);
        continue;
      }
      const CategoryReader::Category category = categories_[c].read(Unit::kPlain, cell.datum);
      slots_[c] = rules_->note_spelling(c, category.value.text, category.code);
    }
    slots_.back() = PG_ARGISNULL(2) ? kMissing : labels_.number_of(PG_GETARG_DATUM(2));
    rules_->add(slots_.data());
  }

  Datum result(FunctionCallInfo fcinfo) {
    if (labels_.size() == 0) return null_result(fcinfo);
    const Charging charging(&query_->enter().pool());
    const std::vector<rules::Rules::Found> found = rules_->result(conditions_);
    return labels_.rows(fcinfo, [&](uint32_t label) {
      return std::vector{text_datum(found[label].sql), float_datum(found[label].precision),
                         float_datum(found[label].recall)};
    });
  }

 private:
  // Identifiers are left out, as in a fit, and so are arrays and other values that no short condition
  // describes.
  void start(HeapTupleHeader row) {
    const RowReader& reader = reader_.emplace(row);
    if (reader.shape() != Shape::kNamedRow) RuleSite::refuse("ROW(...)");
    std::vector<OfferedColumn> offered = reader.offer();
    for (size_t position = 0; position < offered.size(); ++position) {
      const RowReader::Cell cell = reader.cell(position);
      OfferedColumn& one = offered[position];
      if (one.column.kind == ColumnKind::kBlock) one.unusable_type = cell.type.name();
      const bool is_category = find_name(read_.categories.value_or({}), one.column.name).has_value();
      if (!read_.columns && !is_category &&
          (!one.unusable_type.empty() || cell.attribute == site_.label_attribute))
        read_.exclude.push_back(one.column.name);
    }
    const ColumnChoice choice = choose_columns(offered, reader.shape(), read_);
    if (!choice.source.refusals.empty()) throw_refusals(choice.source.refusals);
    positions_ = choice.positions;
    std::vector<rules::RuleColumn> columns;
    for (const auto [position, column] : std::views::zip(positions_, choice.source.columns)) {
      const Type& type = reader.cell(position).type;
      const bool is_code = column.kind == ColumnKind::kCategory && !type.is_category();
      columns.push_back({column.name, is_code ? Kind::kText : kind_of(type), type.is_text()});
      categories_.emplace_back(type.form);
    }
    slots_.resize(columns.size() + 1);
    rules_.emplace(query_->enter(), std::move(columns));
  }

  std::shared_ptr<Query> query_;
  RuleSite& site_;
  GroupOptions options_;
  size_t conditions_ = static_cast<size_t>(*kConditions.fallback);
  ReadOptions read_;
  LabelNames labels_;
  std::optional<RowReader> reader_;
  std::vector<size_t> positions_;
  std::vector<CategoryReader> categories_;
  std::vector<double> slots_;
  std::optional<rules::Rules> rules_;
};

}  // namespace

PGU_ENTRY(rules_agg_step) {
  auto& site = call_site<RuleSite>(fcinfo);
  site.query->enter();
  auto* state = state_for<RuleState>(fcinfo, 8 * kKiB, fcinfo, site);
  state->add(fcinfo);
  PG_RETURN_POINTER(state);
}

PGU_ENTRY(rules_agg_final) {
  return PG_ARGISNULL(0) ? null_result(fcinfo) : state_of<RuleState>(fcinfo)->result(fcinfo);
}

}  // namespace pgu::pg
