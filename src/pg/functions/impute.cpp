#include <ranges>
#include "base/error.h"
#include "model/completion.h"
#include "pg/functions/score_site.h"
#include "pg/input/number_writer.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

namespace pgu::pg {
namespace {

// The row that the site has read, with no gap left that the model can fill.
std::vector<double> completed(const ScoreSite& site, const Model& model) {
  const Layout& layout = model.encoding.layout();
  std::vector<double> raw(site.raw(), site.raw() + layout.slots());
  for (size_t slot = 0; slot < raw.size(); ++slot) {
    if (!std::isfinite(raw[slot])) raw[slot] = layout.fill(slot);
  }
  if (std::ranges::none_of(raw, [](double value) { return std::isnan(value); })) return raw;
  model.encoding.categories().mark_unseen(layout, raw.data(), site.texts());
  std::vector<std::vector<double>> rows = completions(model, raw, check_interrupts);
  if (!rows.empty()) return std::move(rows.front());
  throw Error(Fault::kBadParameter,
              formatted("impute expects a model that can predict gaps, got one of method \"{}\" that cannot",
                        abridged(model.method)),
              "Fit it with the option {\"missing\": \"predict\"}.");
}

// Nothing if the cell stays as it is.
std::optional<Datum> filled_cell(const RowReader::Cell& cell, int32 modifier, const Encoding& encoding,
                                 size_t column, std::span<const double> raw) {
  const Layout& layout = encoding.layout();
  const Column& read = layout.columns()[column];
  const std::span<const double> values = raw.subspan(layout.start(column), read.width);
  if (!cell.is_null)
    return cell.type.form == Form::kArray && read.width > 0
               ? std::optional(filled_array(cell.type, modifier, cell.datum, values))
               : std::nullopt;
  if (read.kind != ColumnKind::kCategory) return datum_of_numbers(cell.type, modifier, read, values);
  const std::string_view fill = layout.category_fill(column).spelling;
  return (fill.data() != nullptr ? std::optional<std::string>(fill)
                                 : encoding.categories().spelling(column, values[0]))
      .transform([&](const std::string& text) { return datum_of_text(cell.type, modifier, text); });
}

Datum filled_row(const RowReader& row, const Encoding& encoding, std::span<const double> raw) {
  TupleDesc descriptor = row.descriptor();
  std::vector<Datum> datums(descriptor->natts);
  const auto nulls = std::make_unique<bool[]>(datums.size());
  std::fill_n(nulls.get(), datums.size(), true);
  for (size_t position = 0; position < row.names().size(); ++position) {
    const RowReader::Cell cell = row.cell(position);
    datums[cell.attribute] = cell.datum;
    nulls[cell.attribute] = cell.is_null;
  }
  for (const auto [column, read] : std::views::enumerate(encoding.layout().columns())) {
    const RowReader::Cell cell = row.cell(row.position_of(read));
    const Oid declared = TupleDescAttr(descriptor, cell.attribute)->atttypid;
    int32 modifier = TupleDescAttr(descriptor, cell.attribute)->atttypmod;
    call_postgres([&] { getBaseTypeAndTypmod(declared, &modifier); });
    const std::optional<Datum> filled = filled_cell(cell, modifier, encoding, column, raw);
    if (!filled) continue;
    if (declared != cell.type.oid)
      call_postgres([&] { domain_check(*filled, false, declared, nullptr, nullptr); });
    datums[cell.attribute] = *filled;
    nulls[cell.attribute] = false;
  }
  return call_postgres(
      [&] { return HeapTupleGetDatum(heap_form_tuple(descriptor, datums.data(), nulls.get())); });
}

}  // namespace

PGU_ENTRY(impute) {
  auto& site = call_site<ScoreSite>(fcinfo);
  const CachedModel& cached = site.model(fcinfo);
  const Encoding& encoding = cached.model.encoding;
  const Type& type = site.type();
  const bool is_row = type.form == Form::kRow;
  if (is_row ? encoding.layout().shape() == Shape::kPoint : !type.is_block()) {
    throw Error(Fault::kWrongType,
                formatted("impute expects {}, got type {}",
                          encoding.layout().shape() == Shape::kPoint ? "an array" : "a row", type.name()),
                "Pass the features as they were passed to the fit.");
  }
  // Vectors have no NULLs.
  if (!site.read_raw(fcinfo, cached) || (!is_row && type.form != Form::kArray)) return PG_GETARG_DATUM(1);
  const std::vector<double> raw = completed(site, cached.model);
  const Datum result =
      is_row ? filled_row(site.row(), encoding, raw) : filled_array(type, -1, PG_GETARG_DATUM(1), raw);
  if (const Oid declared = argument_type(fcinfo, 1); declared != type.oid)
    call_postgres([&] { domain_check(result, false, declared, nullptr, nullptr); });
  return result;
}

}  // namespace pgu::pg
