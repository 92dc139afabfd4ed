#pragma once

#include "base/context.h"
#include "base/matrix.h"
#include "labels/rule.h"

namespace pgu::rules {

// Some rows, by column, with each value also in one of a few bins.
class RuleSample {
 public:
  // A row of `rows` has its columns and then its label. The weights are whole, so that no sum depends on
  // their order.
  RuleSample(Context& context, const std::vector<RuleColumn>& columns, const Matrix& rows,
             Array<double> weights);

  // The rule of at most this many conditions with the best harmonic mean of precision and recall that a local
  // search finds.
  Rule best_rule(double label, size_t conditions) const;

 private:
  class Search;

  struct Binned {
    Array<double> values;
    Array<uint16_t> bins;   // NULL has the last
    size_t bin_count = 0;   // without that one
    Array<uint32_t> order;  // of a number's rows that have a value, ascending
  };

  Context& context_;
  const std::vector<RuleColumn>& columns_;
  std::vector<Binned> binned_;
  Array<double> labels_;
  Array<double> weights_;
};

}  // namespace pgu::rules
