// keywords_agg.

#include <numeric>

#include "base/error.h"
#include "base/polled_sort.h"
#include "fit/known_members.h"
#include "fit/option.h"
#include "labels/keywords.h"
#include "pg/input/category_reader.h"
#include "pg/input/json.h"
#include "pg/input/label_codes.h"
#include "pg/input/word_reader.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

namespace pgu::pg {
namespace {

constexpr Option<size_t> kCount = count_option("count", 1, 1000, 10);
constexpr std::string_view kLanguage = "language";

// Empty if there are none.
std::string_view option_bytes(FunctionCallInfo fcinfo) {
  return PG_NARGS() > 3 && !PG_ARGISNULL(3) ? content_bytes(PG_GETARG_DATUM(3)) : std::string_view();
}

struct KeywordOptions {
  explicit KeywordOptions(FunctionCallInfo fcinfo) : bytes(option_bytes(fcinfo)) {
    const Value::Object given = known_members("keywords_agg", {kCount.key, kLanguage},
                                              bytes.empty() ? Value() : from_jsonb(PG_GETARG_DATUM(3)));
    const Value* number = find_member(given, kCount.key);
    count = static_cast<size_t>(number != nullptr ? OptionValue(kCount.key, *number).number(kCount)
                                                  : kCount.fallback.value_or(0));
    const Value* name = find_member(given, kLanguage);
    if (name != nullptr && name->as<std::string>() == nullptr)
      OptionValue(kLanguage, *name).reject("the name of a text search configuration", "\"english\"");
    configuration = text_search_configuration(name != nullptr ? name->as<std::string>() : nullptr);
  }

  std::string bytes;
  size_t count;
  Oid configuration;
};

struct KeywordSite {
  explicit KeywordSite(FunctionCallInfo fcinfo)
      : query(Query::of(fcinfo)),
        labels(fcinfo, 1),
        label_type(Type::of(argument_type(fcinfo, 1))),
        memory(fcinfo->flinfo->fn_mcxt) {
    call_postgres([&] {
      Oid function = InvalidOid;
      bool is_varlena = false;
      getTypeOutputInfo(label_type.oid, &function, &is_varlena);
      fmgr_info_cxt(function, &label_output, memory);
    });
  }

  // As a cast to text gives it.
  std::string_view label_text(Datum label) {
    if (label_type.is_category()) return text_of(label_type.form, label);
    return call_postgres([&] { return OutputFunctionCall(&label_output, label); });
  }
  WordReader& reader(Oid configuration) {
    return readers.try_emplace(configuration, configuration, Keywords::kLongestWord, memory).first->second;
  }

  std::shared_ptr<Query> query;
  LabelType labels;
  Type label_type;
  MemoryContext memory;
  FmgrInfo label_output{};
  std::map<Oid, WordReader> readers;
};

class KeywordState {
 public:
  KeywordState(FunctionCallInfo fcinfo, KeywordSite& site)
      : query_(site.query),
        site_(site),
        options_(fcinfo),
        codes_(query_->enter(), aggregate_memory(fcinfo)),
        keywords_(query_->enter()) {}

  void add(FunctionCallInfo fcinfo) {
    if (option_bytes(fcinfo) != options_.bytes) {
      throw Error(Fault::kBadParameter,
                  "keywords_agg expects the same options on every row of a group, got different ones",
                  "Pass a constant, a parameter or a subquery.");
    }
    if (PG_ARGISNULL(1) || PG_ARGISNULL(2)) return;
    keywords_.start_text(number_of(PG_GETARG_DATUM(1)));
    site_.reader(options_.configuration)
        .read(content_bytes(PG_GETARG_DATUM(2)),
              [&](std::string_view stem, std::string_view spelling) { keywords_.add_word(stem, spelling); });
  }

  Datum result(FunctionCallInfo fcinfo) {
    if (labels_.empty()) return null_result(fcinfo);
    Context& context = query_->enter();
    const Charging charging(&context.pool());
    const Array<Array<Keywords::Keyword>> keywords = keywords_.result(options_.count);
    Array<uint32_t> order(labels_.size());
    std::ranges::iota(order, 0);
    polled_sort(context, order, [&](uint32_t a, uint32_t b) {
      const int sign = codes_.compare(site_.labels, labels_[a].code, labels_[b].code);
      return sign != 0 ? sign < 0 : labels_[a].text < labels_[b].text;
    });

    const Oid row_type =
        call_postgres([&] { return get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid)); });
    TupleDesc fields = call_postgres([&] { return lookup_rowtype_tupdesc_copy(row_type, -1); });
    Array<Datum> rows;
    for (const uint32_t label : order) {
      context.poll();
      rows.push_back(row_datum(fields, labels_[label].text, keywords[label]));
    }
    return array_of(rows, row_type, TYPALIGN_DOUBLE);
  }

 private:
  struct Label {
    double code;
    ChargedText text;
  };

  static Datum array_of(Array<Datum>& values, Oid type, char alignment) {
    return PointerGetDatum(call_postgres([&] {
      return construct_array(values.data(), static_cast<int>(values.size()), type, -1, false, alignment);
    }));
  }

  // The texts are in the server's encoding already.
  static Datum row_datum(TupleDesc fields, std::string_view label, const Array<Keywords::Keyword>& keywords) {
    Array<Datum> words;
    for (const Keywords::Keyword& keyword : keywords) words.push_back(bytea_datum(keyword.spelling));
    Datum values[] = {bytea_datum(label), array_of(words, TEXTOID, TYPALIGN_INT)};
    bool nulls[] = {false, false};
    for (const Datum word : words) pfree(DatumGetPointer(word));
    return call_postgres([&] { return HeapTupleGetDatum(heap_form_tuple(fields, values, nulls)); });
  }

  uint32_t number_of(Datum label) {
    const double code = codes_.code(site_.labels, label);
    const std::string_view text = site_.label_text(label);
    const auto [known, is_new] = numbers_.try_emplace(code, labels_.size());
    if (is_new) labels_.push_back({code, ChargedText(text)});
    // Equal labels can differ in their text, as 1.0 and 1.00 do.
    if (text < labels_[known->second].text) labels_[known->second].text = text;
    return known->second;
  }

  std::shared_ptr<Query> query_;
  KeywordSite& site_;
  KeywordOptions options_;
  LabelCodes codes_;
  std::map<double, uint32_t, std::less<>, ChargingAllocator<std::pair<const double, uint32_t>>>
      numbers_;  // by code
  Array<Label> labels_;
  Keywords keywords_;
};

}  // namespace

PGU_ENTRY(keywords_agg_step) {
  auto& site = call_site<KeywordSite>(fcinfo);
  Context& context = site.query->enter();
  const Charging charging(&context.pool());
  auto* state = state_for<KeywordState>(fcinfo, 0, fcinfo, site);
  state->add(fcinfo);
  PG_RETURN_POINTER(state);
}

PGU_ENTRY(keywords_agg_final) {
  return PG_ARGISNULL(0) ? null_result(fcinfo) : state_of<KeywordState>(fcinfo)->result(fcinfo);
}

}  // namespace pgu::pg
