#pragma once

#include "pg/functions/model_cache.h"
#include "pg/input/row_reader.h"

namespace pgu::pg {

// One call of f(model, features) in a query.
class ScoreSite {
 public:
  explicit ScoreSite(FunctionCallInfo fcinfo);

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
  bool read(Datum features, const CachedModel& cached);
  bool read_row(Datum features, const CachedModel& cached);
  std::optional<Value> json_object_in(Datum features) const;
  bool check_point(const Layout& layout) const;

  ModelArgument model_;
  Type type_;
  std::optional<PointReader> points_;
  std::optional<RowReader> rows_;
  std::optional<size_t> bound_columns_;
  RawRow raw_;
  std::vector<double> point_;
};

}  // namespace pgu::pg
