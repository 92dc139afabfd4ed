#pragma once

#include "pg/functions/model_cache.h"
#include "pg/input/row_reader.h"

namespace pgu::pg {

// The model and the names come before the columns in f_of_columns(model, names, VARIADIC columns).
constexpr int kFirstColumnArgument = 2;

// One call of f(model, features) in a query, or of the f_of_columns that the planner has put in its place.
class ScoreSite {
 public:
  struct OfColumns {};

  explicit ScoreSite(FunctionCallInfo fcinfo);
  ScoreSite(FunctionCallInfo fcinfo, OfColumns);

  bool takes_columns() const { return !column_types_.empty(); }
  const CachedModel& model(FunctionCallInfo fcinfo) { return model_.get(fcinfo); }
  // The features as the model's point, valid until the next row. Null for a row that the fit would have
  // skipped.
  const double* point(FunctionCallInfo fcinfo, const CachedModel& cached);
  const double* raw() const { return raw_.slots.data(); }
  std::span<const CategoryText> texts() const { return raw_.texts; }
  // Only reads the features into raw(), with their gaps. False if there are none.
  bool read_raw(FunctionCallInfo fcinfo, const CachedModel& cached) {
    return read(PG_GETARG_DATUM(1), cached);
  }
  const Type& type() const { return type_; }
  // Of the last row, if the features are rows.
  const RowReader& row() const { return *rows_; }

  Scratch scratch;
  std::vector<double> results;

 private:
  const double* point_of_raw(const Encoding& encoding);
  bool read(Datum features, const CachedModel& cached);
  bool read_row(Datum features, const CachedModel& cached);
  void follow_names(const NullableDatum& names);
  template <class Row>
  bool read_fields(Row row, const CachedModel& cached);
  std::optional<Value> json_object_in(Datum features) const;
  bool check_point(const Layout& layout) const;

  ModelArgument model_;
  Type type_;
  std::optional<PointReader> points_;
  std::optional<RowReader> rows_;
  std::optional<size_t> bound_columns_;
  std::vector<Oid> column_types_;
  std::string names_;  // the bytes of the array that rows_ was made for
  bool names_are_constant_ = false;
  RawRow raw_;
  std::vector<double> point_;
};

}  // namespace pgu::pg

// PGU_ENTRY for a scorer that is an @scorer in SQL. Its body serves pgu_<name>_of_columns too, which is not
// strict.
#define PGU_ROW_SCORER(name)                              \
  static Datum name##_body(FunctionCallInfo fcinfo);      \
  PGU_ENTRY(name##_of_columns) {                          \
    if (PG_ARGISNULL(0)) PG_RETURN_NULL();                \
    call_site<ScoreSite>(fcinfo, ScoreSite::OfColumns()); \
    return name##_body(fcinfo);                           \
  }                                                       \
  PGU_ENTRY(name)
