#pragma once

#include "features/column_choice.h"
#include "pg/input/category_reader.h"
#include "pg/input/point_reader.h"

namespace pgu::pg {

// A raw row as read, before Layout::prepare.
struct RawRow {
  std::vector<double> slots;
  std::vector<CategoryText> texts;  // by column
};

[[noreturn]] void throw_wrong_width(const Column& column, size_t width);

HeapTupleHeader row_header(Datum row);

// Reads composite values of one row type, as it is defined now.
class RowReader {
 public:
  struct NewWidth {
    size_t column;
    size_t width;
    std::optional<int32_t> srid;
    bool in_degrees;
  };

  // One column of the row that was last read or deformed.
  struct Cell {
    const Type& type;
    int attribute;  // from 0
    Datum datum;
    bool is_null;
  };

  // `row` is a sample of the type.
  explicit RowReader(HeapTupleHeader row);

  // False for a row of another type, and once ALTER has changed this one: PL/pgSQL keeps a call site that
  // long.
  bool reads(HeapTupleHeader row) const {
    return HeapTupleHeaderGetTypeId(row) == type_ && HeapTupleHeaderGetTypMod(row) == modifier_ &&
           (cache_entry_ == nullptr || cache_entry_->tupDesc_identifier == version_);
  }
  Shape shape() const { return shape_; }
  const std::vector<std::string>& names() const { return names_; }
  std::vector<OfferedColumn> offer() const;
  // Takes column i of this layout, and of those that come from it, from the row's column positions[i].
  void bind(const Layout& layout, const std::vector<size_t>& positions);

  // Blocks of unknown width are left out of `out`. Returns the first of them that has a value.
  std::optional<NewWidth> read(HeapTupleHeader row, const Layout& layout, RawRow& out);
  // All columns in their order, as the numbers of one point.
  void read_as_point(HeapTupleHeader row, std::vector<double>& values);

  void deform(HeapTupleHeader row);
  // `position` is among names().
  Cell cell(size_t position) const {
    const Field& field = fields_[position];
    return {field.type, field.attribute, datums_[field.attribute], nulls_[field.attribute]};
  }
  size_t position_of(const Column& bound) const { return positions_[bound.index]; }
  TupleDesc descriptor() const { return descriptor_.get(); }

 private:
  struct Field {
    int attribute;
    Type type;
    CategoryReader categories;
    std::optional<PointReader> numbers;
  };

  void read_numbers(Field& field, const Column& column);

  Oid type_;
  int32 modifier_;
  const TypeCacheEntry* cache_entry_;  // PostgreSQL never frees one
  uint64 version_;
  Shape shape_ = Shape::kPositionalRow;
  std::unique_ptr<TupleDescData, void (*)(TupleDesc)>
      descriptor_;  // a copy that no reset or invalidation takes away
  std::vector<std::string> names_;
  std::vector<Field> fields_;
  std::vector<size_t> positions_;
  std::vector<Datum> datums_;
  std::unique_ptr<bool[]> nulls_;
  std::vector<double> block_;
};

// Reads a JSON object by the layout's column names.
void read_json_object(const Value::Object& object, const Layout& layout, RawRow& out);

}  // namespace pgu::pg
