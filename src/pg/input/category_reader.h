#pragma once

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
    CategoryText value;  // valid until the next row; without text for a blank
    double code = kMissing;
  };

  explicit CategoryReader(Form form) : form_(form) {}

  Category read(Unit unit, Datum datum);
  // `text` is in the server's encoding.
  static Category of_text(Unit unit, std::string_view text);

 private:
  struct Known {
    std::string raw;  // the datum's bytes
    std::string text;
    std::string spelling;
    double code = 0;  // 0 while this place is free
  };

  Form form_;
  // Folding a text or looking up an enum costs far more than the rest of a row.
  std::vector<Known> known_;
  size_t held_ = 0;
  Unit known_unit_ = Unit::kPlain;
  uint64_t enum_version_ = 0;
};

}  // namespace pgu::pg
