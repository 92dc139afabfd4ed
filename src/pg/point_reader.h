#pragma once

#include "base/value.h"
#include "pg/types.h"

namespace pgu::pg {

// Reads one value as a list of numbers: an array, a vector, a place, text, JSON, or a single number.
class PointReader {
 public:
  // Refuses other types.
  explicit PointReader(Type type);

  const Type& type() const { return type_; }
  // Replaces `values`, with kMissing for NULL. `unit` says how to read text.
  void read(Datum datum, Unit unit, std::vector<double>& values);
  // The last value was a place in degrees.
  bool geographic() const { return geographic_; }

 private:
  void read_place(Datum datum, std::vector<double>& values);

  Type type_;
  FmgrInfo send_{};
  bool geographic_ = false;
};

// `name` is the column's, for messages.
void read_json_numbers(const Value& json, Unit unit, std::string_view name, std::vector<double>& values);

}  // namespace pgu::pg
