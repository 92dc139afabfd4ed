#pragma once

#include "base/charged_text.h"
#include "base/context.h"
#include "rows/records.h"

namespace pgu {

// Finds the words that set each label's texts apart. It logs each text's words in blocks, which may spill,
// and counts them exactly at the end. Words are bytes in any encoding, without NUL.
class Keywords {
 public:
  static constexpr size_t kLongestWord = 120;

  struct Keyword {
    double score;
    ChargedText spelling;
  };

  explicit Keywords(Context& context) : context_(context) {}

  // Labels are numbered from 0, without gaps.
  void start_text(uint32_t label);
  // A stem counts once in a text, in its first spelling. Neither is longer than kLongestWord.
  void add_word(std::string_view stem, std::string_view spelling);
  // At most `count` for each label, strongest first.
  Array<Array<Keyword>> result(size_t count) const;

 private:
  Context& context_;
  RecordChain log_;
  Array<double> texts_;  // by label
  uint32_t label_ = 0;
  TextMap<bool> stems_;  // of the current text
};

}  // namespace pgu
