#pragma once

#include "base/charged_text.h"
#include "pg/runtime/postgres_api.h"

namespace pgu::pg {

// The text search configuration of that name, which is in UTF-8; without one, default_text_search_config.
Oid text_search_configuration(const std::string* name);

// Splits texts into words, with the parser and dictionaries of a text search configuration. Everything is in
// the server's encoding.
class WordReader {
 public:
  using Visit = std::function<void(std::string_view stem, std::string_view spelling)>;

  // `memory` outlives the reader.
  WordReader(Oid configuration, size_t longest_word, MemoryContext memory);

  // Leaves out stop words, numbers, and the parts of a word that is visited whole.
  void read(std::string_view text, const Visit& visit);

 private:
  // Empty for a stop word. Valid until the next call.
  std::string_view stem_of(std::string_view word);

  Oid configuration_;
  size_t longest_word_;
  FmgrInfo start_{};
  FmgrInfo next_{};
  FmgrInfo end_{};
  std::vector<bool> has_dictionary_;  // by type of token
  MemoryContext scratch_ = nullptr;
  TextMap<ChargedText> stems_;
};

}  // namespace pgu::pg
