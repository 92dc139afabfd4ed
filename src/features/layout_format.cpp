#include "base/error.h"
#include "features/layout.h"

namespace pgu {

// A layout as it is stored.

void Layout::write(ByteWriter& out) const {
  out.put(shape());
  out.put(source_.geographic);
  out.put_count(columns().size());
  for (const Column& column : columns()) {
    out.put_text(column.name);
    out.put(column.kind);
    out.put(column.unit);
    out.put_count(column.width);
    out.put(column.srid.has_value());
    if (column.srid) out.put(*column.srid);
  }
  out.put(scale());
  out.put(missing());
  out.put(metric());
  out.put(options_.log_all);
  out.put_texts(*options_.log);
  out.put_value(options_.fills);
  out.put(*options_.text);
  out.put_texts(*options_.categories);
}

Layout Layout::read(ByteReader& in) {
  constexpr size_t kMaxNameBytes = 256;
  Source source;
  source.shape = in.get_enum(Shape::kPositionalRow);
  source.geographic = in.get_flag();
  const bool point = source.shape == Shape::kPoint;
  for (size_t left = in.get_count(1, point ? 1 : kMaxColumns); left > 0; --left) {
    Column column{in.get_text(), in.get_enum(ColumnKind::kBlock), in.get_enum(Unit::kClock)};
    const bool block = column.kind == ColumnKind::kBlock;
    column.width = in.get_count(block ? 0 : 1, block ? kMaxFeatures : 1);
    if (in.format() >= 2 && in.get_flag()) column.srid = in.get<int32_t>();
    column.index = source.columns.size();
    require_intact((column.unit != Unit::kClock || (column.width == 2 && !point)) && (block || !point) &&
                       column.name.size() <= kMaxNameBytes,
                   "a column is malformed");
    source.columns.push_back(std::move(column));
  }
  ReadOptions options;
  options.scale = in.get_enum(Scale::kAuto);
  options.missing = in.get_enum(Missing::kPredict);
  options.metric = in.get_enum(Metric::kHaversine);
  options.log_all = in.get_flag();
  const size_t most_names = point ? kMaxFeatures : kMaxColumns;
  options.log = in.get_texts(most_names);
  options.fills = in.get_object();
  options.text = in.format() >= 2 ? in.get_enum(TextReading::kExact) : TextReading::kExact;
  if (in.format() >= 2) options.categories = in.get_texts(kMaxColumns);
  require_intact(options.fills.size() <= most_names, "a count is out of range");
  try {
    return {std::move(source), options};
  } catch (const Error&) {
    throw_damaged("its options do not fit its columns");
  }
}

}  // namespace pgu
