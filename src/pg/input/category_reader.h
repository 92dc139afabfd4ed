#pragma once

#include <unordered_map>

#include "pg/input/types.h"

namespace pgu::pg {

// In the server's encoding.
std::string_view text_of(Form form, Datum datum);
// Applies what a char(n) or citext column ignores. From the server's encoding to UTF-8.
std::string_view normalize_category(Unit unit, std::string_view text);

// Reads the values of one column as categories.
class CategoryReader {
 public:
  struct Category {
    std::string_view text;  // UTF-8; valid until the next row
    double code;
  };

  explicit CategoryReader(Form form) : form_(form) {}
  Category read(Unit unit, Datum datum);

 private:
  Form form_;
  std::unordered_map<Oid, std::pair<std::string, double>> enum_values_;
  uint64_t enum_version_ = 0;
};

}  // namespace pgu::pg
