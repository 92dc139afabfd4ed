#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "features/layout.h"

namespace pgu {

constexpr double kNullCategory = 0;
constexpr double kUnseenCategory = 0.5;  // no text has this code

// A category's slot holds a hash of its text, so that a raw row does not depend on the rows before it.
double category_code(std::string_view text);

// The values seen in each category column.
class Categories {
 public:
  struct Entry {
    double code;
    std::string text;      // empty for NULL
    std::string spelling;  // the greatest of those seen, so that the row order does not matter
  };

  // Sorted by code.
  const std::vector<Entry>& of(size_t column) const;
  // Nothing for NULL, and for a code that is not among the values.
  std::optional<std::string> spelling(size_t column, double code) const;
  // It has more values than a category may.
  bool is_crowded(size_t column) const;
  void note(const Layout& layout, size_t column, double code, CategoryText value);
  // Unless it is the column's only value.
  void forget_nulls();
  // Gives kUnseenCategory to each text that is not among the values, even if it has the code of one that is.
  void mark_unseen(const Layout& layout, double* raw, std::span<const CategoryText> texts) const;
  void merge(const Layout& layout, const Categories& other);
  // With a feature for each value.
  size_t feature_count(const Layout& layout) const;
  size_t bytes() const { return bytes_; }

  void write(const Layout& layout, ByteWriter& out) const;
  static Categories read(const Layout& layout, ByteReader& in);

 private:
  std::vector<std::vector<Entry>> columns_;
  size_t values_ = 0;
  size_t bytes_ = 0;
};

}  // namespace pgu
