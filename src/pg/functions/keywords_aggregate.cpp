// keywords_agg.

#include "base/error.h"
#include "fit/known_members.h"
#include "fit/option.h"
#include "labels/keywords.h"
#include "pg/input/group_options.h"
#include "pg/input/label_names.h"
#include "pg/input/word_reader.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

namespace pgu::pg {
namespace {

constexpr Option<size_t> kCount = count_option("count", 1, 1000, 10);
constexpr std::string_view kLanguage = "language";

struct KeywordOptions {
  explicit KeywordOptions(FunctionCallInfo fcinfo) : argument(fcinfo, 3, "keywords_agg") {
    const Value::Object given =
        known_members("keywords_agg", {kCount.key, kLanguage}, argument.value(fcinfo));
    const Value* number = find_member(given, kCount.key);
    count = static_cast<size_t>(number != nullptr ? OptionValue(kCount.key, *number).number(kCount)
                                                  : kCount.fallback.value_or(0));
    const Value* name = find_member(given, kLanguage);
    if (name != nullptr && name->as<std::string>() == nullptr)
      OptionValue(kLanguage, *name).reject("the name of a text search configuration", "\"english\"");
    configuration = text_search_configuration(name != nullptr ? name->as<std::string>() : nullptr);
  }

  GroupOptions argument;
  size_t count;
  Oid configuration;
};

struct KeywordSite {
  explicit KeywordSite(FunctionCallInfo fcinfo)
      : query(Query::of(fcinfo)), labels(fcinfo, 1), memory(fcinfo->flinfo->fn_mcxt) {}
  WordReader& reader(Oid configuration) {
    return readers.try_emplace(configuration, configuration, Keywords::kLongestWord, memory).first->second;
  }

  std::shared_ptr<Query> query;
  NamedLabelType labels;
  MemoryContext memory;
  std::map<Oid, WordReader> readers;
};

class KeywordState {
 public:
  KeywordState(FunctionCallInfo fcinfo, KeywordSite& site)
      : query_(site.query),
        site_(site),
        options_(fcinfo),
        labels_(query_->enter(), aggregate_memory(fcinfo), site.labels),
        keywords_(query_->enter()) {}

  void add(FunctionCallInfo fcinfo) {
    options_.argument.require_same(fcinfo);
    if (PG_ARGISNULL(1) || PG_ARGISNULL(2)) return;
    keywords_.start_text(labels_.number_of(PG_GETARG_DATUM(1)));
    site_.reader(options_.configuration)
        .read(content_bytes(PG_GETARG_DATUM(2)),
              [&](std::string_view stem, std::string_view spelling) { keywords_.add_word(stem, spelling); });
  }

  Datum result(FunctionCallInfo fcinfo) {
    if (labels_.size() == 0) return null_result(fcinfo);
    Context& context = query_->enter();
    const Charging charging(&context.pool());
    const Array<Array<Keywords::Keyword>> keywords = keywords_.result(options_.count);
    return labels_.rows(fcinfo, [&](uint32_t label) {
      // The texts are in the server's encoding already.
      Array<Datum> words;
      for (const Keywords::Keyword& keyword : keywords[label]) words.push_back(bytea_datum(keyword.spelling));
      const Datum list = array_of(words, TEXTOID, TYPALIGN_INT);
      for (const Datum word : words) pfree(DatumGetPointer(word));
      return std::vector{list};
    });
  }

 private:
  std::shared_ptr<Query> query_;
  KeywordSite& site_;
  KeywordOptions options_;
  LabelNames labels_;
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
