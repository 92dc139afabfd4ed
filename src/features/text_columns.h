#pragma once

#include <map>

#include "features/categories.h"

namespace pgu {

// Watches for text columns that are no categories: numbers and dates left as text, and long lists of values.
class TextColumns {
 public:
  // For a column that has just got too many values. True if it is to be left out; otherwise it is watched.
  bool admit_crowded(const Layout& layout, size_t column, const Categories& values);
  bool is_watched(const Column& column) const { return !watched_.empty() && watched_.contains(column.name); }
  // For a further value of a watched column. True if it shows that the column holds codes, and is to be left
  // out.
  bool watch(const Layout& layout, size_t column, std::string_view spelling);
  // Throws one error for all columns that must be mended.
  void require_usable(const Layout& layout, const Categories& values) const;

 private:
  struct Verdict {
    size_t values = 0;
    size_t numbers = 0;
    size_t dates = 0;
    bool has_codes = false;
    std::string misfit;  // the least value that is neither

    void add(std::string_view spelling);
    bool needs_cast() const;
  };

  static Verdict judge(const Layout& layout, size_t column, const Categories& values);

  std::map<std::string, Verdict> watched_;
};

}  // namespace pgu
