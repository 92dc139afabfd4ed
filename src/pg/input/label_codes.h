#pragma once

#include "base/context.h"
#include "pg/input/types.h"

namespace pgu::pg {

// How to compare the labels that an aggregate gets in one argument.
class LabelType {
 public:
  LabelType(FunctionCallInfo fcinfo, int argument);

 private:
  friend class LabelCodes;

  Type type_;
  Oid collation_;
  int16 length_ = 0;
  bool by_value_ = false;
  FmgrInfo hash_{};
  FmgrInfo equal_{};
  FmgrInfo compare_{};  // Some types have none.
};

// Gives the labels of one group codes that are equal exactly when GROUP BY finds the labels equal.
class LabelCodes {
 public:
  // Copies of the labels go to `memory`.
  LabelCodes(Context& context, MemoryContext memory) : context_(context), copies_(memory) {}

  double code(LabelType& type, Datum label);
  // Codes depend on the order in which the labels came. This maps them to ones that do not.
  std::function<double(double)> canonical_codes(LabelType& type) const;
  // As ORDER BY compares the labels with these codes; 0 if their type has no order.
  int compare(LabelType& type, double first, double second) const;

 private:
  struct Entry {
    uint64_t hash;
    Datum label;
  };

  size_t position_of(LabelType& type, Datum label);
  void grow();

  Context& context_;
  MemoryContext copies_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> table_;  // open addressing; positions in entries_, from 1
  size_t copied_bytes_ = 0;
  Reservation memory_;
};

}  // namespace pgu::pg
