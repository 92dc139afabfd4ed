#pragma once

#include <unordered_map>

#include "pg/types.h"

namespace pgu::pg {

// In the server's encoding.
std::string_view text_of(Form form, Datum datum);
// Applies what a char(n) or citext column ignores. From the server's encoding to UTF-8.
std::string_view normalize_label(Unit unit, std::string_view text);

// Reads the values of one column as categories.
class LabelReader {
 public:
  struct Label {
    std::string_view text;  // UTF-8; valid until the next row
    double code;
  };

  explicit LabelReader(Form form) : form_(form) {}
  Label read(Unit unit, Datum datum);

 private:
  Form form_;
  std::unordered_map<Oid, std::pair<std::string, double>> enum_labels_;
  uint64_t enum_version_ = 0;
};

}  // namespace pgu::pg
