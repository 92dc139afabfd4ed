#pragma once

#include "base/product_limits.h"
#include "features/column_choice.h"
#include "pg/input/category_reader.h"
#include "pg/input/numbers.h"
#include "pg/input/point_reader.h"

namespace pgu::pg {

// A raw row as read, before Layout::prepare.
struct RawRow {
  std::vector<double> slots;
  std::vector<CategoryText> texts;  // by column
};

[[noreturn]] void throw_wrong_width(const Column& column, size_t width);

HeapTupleHeader row_header(Datum row);

// What PostgreSQL calls a column of ROW(...). `attribute` is from 0.
inline std::string positional_name(size_t attribute) { return "f" + std::to_string(attribute + 1); }

// Reads composite values of one row type, as it is defined now, or columns that come as separate arguments.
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
  // For separate columns, which have no descriptor. Without names, they are matched by position.
  RowReader(std::span<const Oid> types, std::span<const std::string> names);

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
  // The same for separate columns.
  void read(const NullableDatum* columns, const Layout& layout, RawRow& out);
  // A shortcut for most rows. False unless each bound column is a number, present and in range.
  bool read_complete_numbers(const NullableDatum* columns, std::vector<double>& slots) const {
    if (plain_numbers_.empty()) return false;
    slots.resize(plain_numbers_.size());
    double* slot = slots.data();
    for (const auto [attribute, form] : plain_numbers_) {
      const double value = number_of(form, columns[attribute].value, columns[attribute].isnull);
      if (unlikely(!(std::abs(value) <= kMaxMagnitude))) return false;
      *slot++ = value + 0.0;  // without a negative zero
    }
    return true;
  }
  // All columns in their order, as the numbers of one point.
  void read_as_point(HeapTupleHeader row, std::vector<double>& values);
  void read_as_point(const NullableDatum* columns, std::vector<double>& values);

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

  struct PlainNumber {
    int attribute;
    Form form;
  };

  static double number_of(Form form, Datum datum, bool is_null) {
    return is_null                         ? kMissing
           : likely(form == Form::kFloat8) ? DatumGetFloat8(datum)
                                           : number_to_double(form, datum);
  }

  void add_field(int attribute, Oid type, std::string_view name);
  void take(const NullableDatum* columns);
  std::optional<NewWidth> read_cells(const Layout& layout, RawRow& out);
  void read_cells_as_point(std::vector<double>& values);
  void read_numbers(Field& field, const Column& column);

  Oid type_ = InvalidOid;
  int32 modifier_ = -1;
  const TypeCacheEntry* cache_entry_ = nullptr;  // PostgreSQL never frees one
  uint64 version_ = 0;
  Shape shape_ = Shape::kPositionalRow;
  std::unique_ptr<TupleDescData, void (*)(TupleDesc)>
      descriptor_;  // a copy that no reset or invalidation takes away
  std::vector<std::string> names_;
  std::vector<Field> fields_;
  std::vector<size_t> positions_;
  std::vector<PlainNumber> plain_numbers_;  // by bound column; empty unless all are numbers
  std::vector<Datum> datums_;
  std::unique_ptr<bool[]> nulls_;
  std::vector<double> block_;
};

// Reads a JSON object by the layout's column names.
void read_json_object(const Value::Object& object, const Layout& layout, RawRow& out);

}  // namespace pgu::pg
