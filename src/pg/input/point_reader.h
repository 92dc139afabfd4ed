#pragma once

#include "base/value.h"
#include "pg/input/types.h"

namespace pgu::pg {

// Reads one value as a list of numbers: an array, a vector, a place, text, JSON, or a single number.
class PointReader {
 public:
  // Refuses other types.
  explicit PointReader(Type type);

  const Type& type() const { return type_; }
  // Replaces `values`, with kMissing for NULL. `unit` says how to read text.
  void read(Datum datum, Unit unit, std::vector<double>& values);
  // Of the last value, if that was a PostGIS point.
  std::optional<int32_t> srid() const { return srid_; }
  // Whether that is in degrees. It may look into a table, so scorers do not ask.
  bool in_degrees();
  // Checks the last value's SRID against the layout's, and drops the height of a place on the globe.
  void fit_place(const Layout& layout, std::vector<double>& values) const {
    if (likely(!srid_)) return;
    require_same_srid(layout.columns().front(), srid_);
    if (layout.source().geographic) values.resize(2);
  }

 private:
  void read_place(Datum datum, std::vector<double>& values);

  Type type_;
  FmgrInfo send_{};
  std::optional<int32_t> srid_;
  std::map<int32_t, bool> degrees_by_srid_;
};

// `name` is the column's, for messages.
void read_json_numbers(const Value& json, Unit unit, std::string_view name, std::vector<double>& values);

}  // namespace pgu::pg
