#include "pg/input/label_names.h"

#include <numeric>

#include "base/error.h"
#include "base/polled_sort.h"
#include "pg/input/category_reader.h"
#include "pg/runtime/datum.h"

namespace pgu::pg {

NamedLabelType::NamedLabelType(FunctionCallInfo fcinfo, int argument)
    : comparison_(fcinfo, argument), type_(Type::of(argument_type(fcinfo, argument))) {
  call_postgres([&] {
    Oid function = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(type_.oid, &function, &is_varlena);
    fmgr_info_cxt(function, &output_, fcinfo->flinfo->fn_mcxt);
  });
}

std::string_view NamedLabelType::text(Datum label) {
  if (type_.is_category()) return text_of(type_.form, label);
  return call_postgres([&] { return OutputFunctionCall(&output_, label); });
}

uint32_t LabelNames::number_of(Datum label) {
  const double code = codes_.code(type_.comparison_, label);
  const auto [known, is_new] = numbers_.try_emplace(code, labels_.size());
  if (is_new) labels_.push_back({code, ChargedText(type_.text(label))});
  // Equal labels can differ in their text, as 1.0 and 1.00 do. Those that are their own codes cannot.
  if (!is_new && code != std::floor(code)) {
    if (const std::string_view text = type_.text(label); text < labels_[known->second].text)
      labels_[known->second].text = text;
  }
  return known->second;
}

Datum LabelNames::rows(FunctionCallInfo fcinfo,
                       const std::function<std::vector<Datum>(uint32_t)>& columns_of) const {
  Array<uint32_t> order(labels_.size());
  std::ranges::iota(order, 0);
  polled_sort(context_, order, [&](uint32_t a, uint32_t b) {
    const int sign = codes_.compare(type_.comparison_, labels_[a].code, labels_[b].code);
    return sign != 0 ? sign < 0 : labels_[a].text < labels_[b].text;
  });
  const Oid row_type =
      call_postgres([&] { return get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid)); });
  TupleDesc fields = call_postgres([&] { return lookup_rowtype_tupdesc_copy(row_type, -1); });
  const auto nulls = std::make_unique<bool[]>(fields->natts);
  Array<Datum> rows;
  for (const uint32_t label : order) {
    context_.poll();
    std::vector<Datum> values = columns_of(label);
    values.insert(values.begin(), bytea_datum(labels_[label].text));
    if (std::cmp_not_equal(values.size(), fields->natts))
      throw Error(Fault::kWrongType,
                  "expected the result type that the extension created, got an altered one",
                  "Create the extension again.");
    rows.push_back(call_postgres(
        [&] { return HeapTupleGetDatum(heap_form_tuple(fields, values.data(), nulls.get())); }));
  }
  return array_of(rows, row_type, TYPALIGN_DOUBLE);
}

Datum array_of(std::span<Datum> values, Oid type, char alignment) {
  return PointerGetDatum(call_postgres([&] {
    return construct_array(values.data(), static_cast<int>(values.size()), type, -1, false, alignment);
  }));
}

}  // namespace pgu::pg
