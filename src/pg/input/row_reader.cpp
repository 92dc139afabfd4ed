#include "pg/input/row_reader.h"

#include "base/error.h"
#include "features/categories.h"
#include "pg/runtime/datum.h"

#ifndef DatumGetHeapTupleHeader
#pragma weak DatumGetHeapTupleHeader
#endif

namespace pgu::pg {
namespace {

// An empty block is missing, as NULL is.
void place_block(const Column& column, const std::vector<double>& block, double* slots) {
  if (column.unit == Unit::kClock && block.size() == 1) {
    std::ranges::copy(clock_point(block[0]), slots);
    return;
  }
  if (block.empty()) {
    std::fill_n(slots, column.width, kMissing);
  } else if (block.size() == column.width) {
    std::ranges::copy(block, slots);
  } else if (column.width != 0) {
    throw_wrong_width(column, block.size());
  }
}

[[noreturn]] void throw_wrong_type(const std::string& name, const char* expected, const std::string& got) {
  throw Error(Fault::kWrongType, formatted("expected {} in column \"{}\", got {}", expected, name, got),
              "Cast the column to the kind of type that it had in the fit.");
}

TupleDesc copy_descriptor(Oid type, int32 modifier) {
  return call_postgres([&] {
    TupleDesc shared = lookup_rowtype_tupdesc(type, modifier);
    MemoryContext before = MemoryContextSwitchTo(TopMemoryContext);
    // The constraints hold the values of columns that were added after a row was stored.
    TupleDesc copy = CreateTupleDescCopyConstr(shared);
    MemoryContextSwitchTo(before);
    ReleaseTupleDesc(shared);
    return copy;
  });
}

// Null for an anonymous record, whose type never changes.
const TypeCacheEntry* cache_entry(Oid type) {
  return type == RECORDOID ? nullptr
                           : call_postgres([&] { return lookup_type_cache(type, TYPECACHE_TUPDESC); });
}

}  // namespace

HeapTupleHeader row_header(Datum row) {
#ifndef DatumGetHeapTupleHeader
  // A minor release made this macro a function. The server may be older than the headers, and lack it.
  if (&DatumGetHeapTupleHeader == nullptr) return detoasted<HeapTupleHeaderData>(row);
#endif
  return call_postgres([&] { return DatumGetHeapTupleHeader(row); });
}

void throw_wrong_width(const Column& column, size_t width) {
  throw Error(
      Fault::kBadData,
      formatted("expected {}{}, got {}", column.width,
                column.name.empty() ? " features" : " values in " + in_quotes(column.name), width),
      "Every row needs as many values as the rows of the fit, in the same order. Use NULL for one that is "
      "unknown.");
}

RowReader::RowReader(HeapTupleHeader row)
    : type_(HeapTupleHeaderGetTypeId(row)),
      modifier_(HeapTupleHeaderGetTypMod(row)),
      cache_entry_(cache_entry(type_)),
      version_(cache_entry_ != nullptr ? cache_entry_->tupDesc_identifier : 0),
      descriptor_(copy_descriptor(type_, modifier_), FreeTupleDesc) {
  TupleDesc source = descriptor_.get();
  datums_.resize(source->natts);
  nulls_ = std::make_unique<bool[]>(source->natts);
  for (int i = 0; i < source->natts; ++i) {
    const Form_pg_attribute attribute = TupleDescAttr(source, i);
    if (attribute->attisdropped) continue;
    add_field(i, attribute->atttypid, to_utf8(NameStr(attribute->attname)));
    if (type_ != RECORDOID || names_.back() != positional_name(i)) shape_ = Shape::kNamedRow;
  }
}

RowReader::RowReader(std::span<const Oid> types, std::span<const std::string> names)
    : shape_(names.empty() ? Shape::kPositionalRow : Shape::kNamedRow),
      descriptor_(nullptr, FreeTupleDesc),
      datums_(types.size()),
      nulls_(std::make_unique<bool[]>(types.size())) {
  for (size_t i = 0; i < types.size(); ++i)
    add_field(static_cast<int>(i), types[i], names.empty() ? positional_name(i) : names[i]);
}

void RowReader::add_field(int attribute, Oid type_oid, std::string_view name) {
  const Type type = Type::of(type_oid);
  names_.emplace_back(name);
  fields_.push_back({attribute, type, CategoryReader(type.form), std::nullopt});
}

std::vector<OfferedColumn> RowReader::offer() const {
  const int key = call_postgres([&] {
    const Oid table = get_typ_typrelid(type_);
    Oid constraint = InvalidOid;
    int member = 0;
    const bool single = OidIsValid(table) &&
                        bms_get_singleton_member(get_primary_key_attnos(table, true, &constraint), &member);
    return single ? member + FirstLowInvalidHeapAttributeNumber - 1 : -1;
  });
  std::vector<OfferedColumn> offered;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Type& type = fields_[i].type;
    const bool is_block = type.is_block() || type.is_place();
    const ColumnKind kind = type.is_category() ? ColumnKind::kCategory
                            : is_block         ? ColumnKind::kBlock
                                               : ColumnKind::kNumber;
    const bool usable = type.is_category() || is_block || type.is_number();
    offered.push_back({{names_[i], kind, type.unit(), is_block ? 0U : 1U},
                       usable ? "" : type.name(),
                       type.form == Form::kUuid || fields_[i].attribute == key,
                       type.is_text(),
                       type.may_be_category()});
  }
  return offered;
}

void RowReader::bind(const Layout& layout, const std::vector<size_t>& positions) {
  const std::vector<Column>& columns = layout.columns();
  for (size_t c = 0; c < columns.size(); ++c) {
    const Type& type = fields_[positions[c]].type;
    const std::string& name = columns[c].name;
    // Text is parsed where a number is needed: that is what a literal or an untyped parameter is.
    const bool is_number = type.is_number() && type.form != Form::kBoolean;
    if (columns[c].kind == ColumnKind::kCategory && !type.is_category() &&
        !(type.may_be_category() && std::ranges::contains(*layout.options().categories, name)))
      throw_wrong_type(name, "a category", "type " + type.name());
    const bool needs_number = columns[c].kind == ColumnKind::kNumber || columns[c].unit == Unit::kClock;
    if (needs_number && !is_number && !type.is_text())
      throw_wrong_type(name, "a number", "type " + type.name());
    if (columns[c].kind == ColumnKind::kBlock && !needs_number && !type.is_block() && !type.is_place() &&
        !type.is_text()) {
      throw_wrong_type(name, "an array or vector", "type " + type.name());
    }
  }
  positions_ = positions;
  plain_numbers_.clear();
  for (const Column& column : columns) {
    const Field& field = fields_[position_of(column)];
    if (column.kind != ColumnKind::kNumber || !field.type.is_number()) return plain_numbers_.clear();
    plain_numbers_.push_back({field.attribute, field.type.form});
  }
}

// This detoasts nothing, so an unused column costs only the step over it.
void RowReader::deform(HeapTupleHeader row) {
  HeapTupleData tuple{};
  tuple.t_len = HeapTupleHeaderGetDatumLength(row);
  tuple.t_data = row;
  call_postgres([&] { heap_deform_tuple(&tuple, descriptor_.get(), datums_.data(), nulls_.get()); });
}

void RowReader::take(const NullableDatum* columns) {
  for (size_t i = 0; i < datums_.size(); ++i) {
    datums_[i] = columns[i].value;
    nulls_[i] = columns[i].isnull;
  }
}

void RowReader::read_numbers(Field& field, const Column& column) {
  block_.clear();
  if (nulls_[field.attribute]) return;
  const Datum datum = datums_[field.attribute];
  if (field.type.is_text())
    return read_json_numbers(to_utf8(text_of(field.type.form, datum)), column.unit, column.name, block_);
  if (!field.numbers) field.numbers.emplace(field.type);
  field.numbers->read(datum, column.unit, block_);
  if (!field.type.is_place() || block_.empty()) return;
  require_same_srid(column, field.numbers->srid());
  block_.resize(2);
}

std::optional<RowReader::NewWidth> RowReader::read(HeapTupleHeader row, const Layout& layout, RawRow& out) {
  deform(row);
  return read_cells(layout, out);
}

void RowReader::read(const NullableDatum* columns, const Layout& layout, RawRow& out) {
  take(columns);
  read_cells(layout, out);
}

std::optional<RowReader::NewWidth> RowReader::read_cells(const Layout& layout, RawRow& out) {
  const std::vector<Column>& columns = layout.columns();
  out.slots.resize(layout.slots());
  out.texts.resize(columns.size());
  std::optional<NewWidth> new_width;
  double* slot = out.slots.data();
  if (plain_numbers_.size() == columns.size()) {
    for (const auto [attribute, form] : plain_numbers_)
      *slot++ = number_of(form, datums_[attribute], nulls_[attribute]);
    return new_width;
  }
  for (size_t c = 0; c < columns.size(); slot += columns[c++].width) {
    Field& field = fields_[positions_[columns[c].index]];
    const Datum datum = datums_[field.attribute];
    const bool is_null = nulls_[field.attribute];
    if (columns[c].kind == ColumnKind::kCategory) {
      const CategoryReader::Category category =
          is_null ? CategoryReader::Category() : field.categories.read(columns[c].unit, datum);
      out.texts[c] = category.value;
      *slot = category.code;
    } else if (columns[c].kind == ColumnKind::kNumber && field.type.is_number()) {
      *slot = number_of(field.type.form, datum, is_null);
    } else {
      read_numbers(field, columns[c]);
      place_block(columns[c], block_, slot);
      if (columns[c].width == 0 && !block_.empty() && !new_width) {
        const bool is_place = field.type.is_place();
        new_width = {c, block_.size(), is_place ? field.numbers->srid() : std::nullopt,
                     is_place && field.numbers->in_degrees()};
      }
    }
  }
  return new_width;
}

void RowReader::read_as_point(HeapTupleHeader row, std::vector<double>& values) {
  deform(row);
  read_cells_as_point(values);
}

void RowReader::read_as_point(const NullableDatum* columns, std::vector<double>& values) {
  take(columns);
  read_cells_as_point(values);
}

void RowReader::read_cells_as_point(std::vector<double>& values) {
  values.clear();
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Type& type = fields_[i].type;
    if (!type.is_number() && !type.is_block() && !type.is_text())
      throw_wrong_type(names_[i], "a number", "type " + type.name());
    read_numbers(fields_[i], {names_[i]});
    if (block_.empty() && type.is_block()) return values.clear();
    if (block_.empty()) block_.push_back(kMissing);
    values.insert(values.end(), block_.begin(), block_.end());
  }
}

void read_json_object(const Value::Object& object, const Layout& layout, RawRow& out) {
  std::vector<std::string> names;
  for (const auto& member : object) names.push_back(member.first);
  const std::vector<size_t> positions = match_columns(layout, names, Shape::kNamedRow);
  out.texts.assign(positions.size(), {});
  out.slots.resize(layout.slots());
  std::vector<double> block;
  for (size_t c = 0; c < positions.size(); ++c) {
    const Column& column = layout.columns()[c];
    const Value& value = object[positions[c]].second;
    double* slot = out.slots.data() + layout.start(c);
    if (column.kind != ColumnKind::kCategory) {
      // to_jsonb writes a PostGIS point as GeoJSON.
      const auto* place = column.srid ? value.as<Value::Object>() : nullptr;
      const Value* coordinates = place != nullptr ? find_member(*place, "coordinates") : nullptr;
      read_json_numbers(coordinates != nullptr ? *coordinates : value, column.unit, column.name, block);
      place_block(column, block, slot);
    } else if (value.as<Value::List>() != nullptr || value.as<Value::Object>() != nullptr) {
      throw_wrong_type(column.name, "a category", value.describe());
    } else {
      const std::string text =
          value.as<std::string>() != nullptr ? *value.as<std::string>() : value.describe();
      const CategoryReader::Category category =
          value.is_null() ? CategoryReader::Category()
                          : CategoryReader::of_text(column.unit, to_server_text(text));
      out.texts[c] = category.value;
      *slot = category.code;
    }
  }
}

}  // namespace pgu::pg
