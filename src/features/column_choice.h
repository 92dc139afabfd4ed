#pragma once

#include <string>
#include <vector>

#include "features/layout.h"

namespace pgu {

// A column of the input row.
struct OfferedColumn {
  Column column;
  std::string unusable_type;  // the type's name, if it is neither number, category nor block
  bool is_key = false;        // a uuid or the table's primary key
  bool is_text = false;
  bool may_be_category = false;  // if the option "categories" asks
};

struct ColumnChoice {
  Source source;
  std::vector<size_t> positions;  // among the offered columns
};

// Applies `columns` and `exclude`, and leaves identifiers out.
ColumnChoice choose_columns(const std::vector<OfferedColumn>& offered, Shape shape,
                            const ReadOptions& options);

// Throws if `columns` or `exclude` is given. `got` describes features that are no row.
void require_row_for_columns(const ReadOptions& options, const std::string& got);
// Throws unless `columns` and `exclude` choose the columns that the sketch has.
void require_sketched_columns(const Source& sketched, const ReadOptions& options);
// The columns that were left out without being asked, for a notice. Empty if there is none.
std::string describe_left_out(const Source& source);

// Where each column of a model is among `names`: by name if both sides have names, and otherwise by position.
std::vector<size_t> match_columns(const Layout& layout, const std::vector<std::string>& names, Shape shape);

}  // namespace pgu
