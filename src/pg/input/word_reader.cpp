#include "pg/input/word_reader.h"

#include "base/error.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

extern "C" {
#include <tsearch/ts_cache.h>
#include <tsearch/ts_utils.h>
#include <utils/varlena.h>
}

namespace pgu::pg {
namespace {

// Stemming costs more than all else, and a few words make up most of any text.
constexpr size_t kMostRemembered = 1 << 15;
// As in "we've".
constexpr size_t kLongestContraction = 2;

// Every server encoding keeps the bytes from 128 for what is not ASCII.
bool may_be_letter(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return code >= 0x80 || ((code | 0x20) >= 'a' && (code | 0x20) <= 'z');
}

// The parser splits "didn't" at the apostrophe. Returns the length of such an ending at the start of `rest`,
// or 0.
size_t contraction_length(std::string_view rest) {
  constexpr std::string_view kCurly = "\u2019";
  const size_t mark = rest.starts_with('\'')                                         ? 1
                      : rest.starts_with(kCurly) && GetDatabaseEncoding() == PG_UTF8 ? kCurly.size()
                                                                                     : 0;
  if (mark == 0) return 0;
  const std::string_view ending = rest.substr(mark, kLongestContraction + 1);
  const std::string_view letters(ending.begin(), std::ranges::find_if_not(ending, may_be_letter));
  const bool is_ascii =
      std::ranges::all_of(letters, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
  return is_ascii && !letters.empty() && letters.size() <= kLongestContraction ? mark + letters.size() : 0;
}

}  // namespace

Oid text_search_configuration(const std::string* name) {
  if (name == nullptr) return call_postgres([] { return getTSCurrentConfig(true); });
  char* text = to_server_text(*name);
  const Oid found = call_postgres([&] {
    List* parts = NIL;
    if (!SplitIdentifierString(text, '.', &parts) || parts == NIL || list_length(parts) > 2)
      return InvalidOid;
    List* names = NIL;
    for (int i = 0; i < list_length(parts); ++i)
      names = lappend(names, makeString(static_cast<char*>(list_nth(parts, i))));
    return get_ts_config_oid(names, true);
  });
  if (OidIsValid(found)) return found;
  throw Error(
      Fault::kBadParameter,
      formatted("option \"language\" expects a text search configuration, got \"{}\"", abridged(*name)),
      "SELECT cfgname FROM pg_ts_config lists them. \"simple\" keeps every word, without stemming.");
}

WordReader::WordReader(Oid configuration, size_t longest_word, MemoryContext memory)
    : configuration_(configuration), longest_word_(longest_word) {
  const TSConfigCacheEntry* entry = call_postgres([&] { return lookup_ts_config_cache(configuration); });
  for (int type = 0; type < entry->lenmap; ++type) has_dictionary_.push_back(entry->map[type].len > 0);
  call_postgres([&] {
    TSParserCacheEntry* parser = lookup_ts_parser_cache(entry->prsId);
    fmgr_info_copy(&start_, &parser->prsstart, memory);
    fmgr_info_copy(&next_, &parser->prstoken, memory);
    fmgr_info_copy(&end_, &parser->prsend, memory);
    scratch_ = AllocSetContextCreate(memory, "pg_unsupervised word", ALLOCSET_DEFAULT_SIZES);
  });
}

void WordReader::read(std::string_view text, const Visit& visit) {
  const Datum parser = call_postgres([&] {
    return FunctionCall2(&start_, PointerGetDatum(text.data()),
                         Int32GetDatum(static_cast<int32>(text.size())));
  });
  size_t read_up_to = 0;
  while (true) {
    char* token = nullptr;
    int length = 0;
    const int type = DatumGetInt32(call_postgres([&] {
      CHECK_FOR_INTERRUPTS();
      return FunctionCall3(&next_, parser, PointerGetDatum(&token), PointerGetDatum(&length));
    }));
    if (type <= 0) break;
    if (std::cmp_greater_equal(type, has_dictionary_.size()) || !has_dictionary_[type]) continue;
    const std::string_view word(token, length);
    std::string_view spelling = word;
    // An extension's parser may hand out copies.
    const size_t start = reinterpret_cast<uintptr_t>(token) - reinterpret_cast<uintptr_t>(text.data());
    if (start < text.size() && word.size() <= text.size() - start) {
      if (start < read_up_to) continue;
      spelling = text.substr(start, word.size() + contraction_length(text.substr(start + word.size())));
      read_up_to = start + spelling.size();
    }
    if (spelling.size() > longest_word_ || std::ranges::none_of(word, may_be_letter)) continue;
    if (const std::string_view stem = stem_of(word); !stem.empty()) visit(stem, spelling);
  }
  call_postgres([&] { FunctionCall1(&end_, parser); });
}

std::string_view WordReader::stem_of(std::string_view word) {
  if (const auto known = stems_.find(word); known != stems_.end()) return known->second;
  if (stems_.size() == kMostRemembered) stems_.clear();
  const std::string_view stem = call_postgres([&] {
    MemoryContextReset(scratch_);
    MemoryContext outer = MemoryContextSwitchTo(scratch_);
    ParsedText parsed{.words = static_cast<ParsedWord*>(palloc(2 * sizeof(ParsedWord))), .lenwords = 2};
    parsetext(configuration_, &parsed, pnstrdup(word.data(), word.size()), static_cast<int32>(word.size()));
    MemoryContextSwitchTo(outer);
    return parsed.curwords > 0 ? std::string_view(parsed.words[0].word, parsed.words[0].len)
                               : std::string_view();
  });
  return stems_.emplace(word, stem.substr(0, longest_word_)).first->second;
}

}  // namespace pgu::pg
