#pragma once

#include <span>

#include "labels/rule.h"
#include "rows/row_store.h"

namespace pgu::rules {

// Takes labelled rows, and finds a rule for each label: on a sample, with its figures from all rows.
class Rules {
 public:
  static constexpr size_t kMostLabels = 1000;

  struct Found {
    std::string sql;
    double precision;
    double recall;
  };

  Rules(Context& context, std::vector<RuleColumn> columns);

  const std::vector<RuleColumn>& columns() const { return columns_; }

  // What a category's slot holds for this text, whose category_code is `code`.
  double note_spelling(size_t column, std::string_view text, double code);
  // `row` has a slot for each column, and then the label, from 0, or NaN.
  void add(const double* row);

  // By label.
  std::vector<Found> result(size_t conditions);

 private:
  struct Usable {
    std::vector<RuleColumn> columns;
    std::vector<size_t> slots;

    // Writes a slot for each of these columns, and the label.
    void read(std::span<const double> stored, double* row) const;
  };

  Usable usable_columns() const;
  std::vector<Rule> search(const Usable& usable, size_t conditions) const;

  Context& context_;
  std::vector<RuleColumn> columns_;
  std::vector<std::map<double, std::string>> spellings_;  // by column and code
  Reservation memory_;
  size_t spelling_bytes_ = 0;
  RowStore store_;
  Array<double> label_rows_;  // those without a label, and then each label's
};

}  // namespace pgu::rules
