#pragma once

#include <map>

#include "base/charged_text.h"
#include "pg/input/label_codes.h"

namespace pgu::pg {

// The label argument of an aggregate that gives a row for each label.
class NamedLabelType {
 public:
  NamedLabelType(FunctionCallInfo fcinfo, int argument);

 private:
  friend class LabelNames;

  // As a cast to text gives it.
  std::string_view text(Datum label);

  LabelType comparison_;
  Type type_;
  FmgrInfo output_{};
};

// Numbers the labels of one group from 0, as they come, and keeps their texts.
class LabelNames {
 public:
  LabelNames(Context& context, MemoryContext memory, NamedLabelType& type)
      : context_(context), type_(type), codes_(context, memory) {}

  uint32_t number_of(Datum label);
  size_t size() const { return labels_.size(); }

  // The aggregate's result: an array with a row for each label, in the labels' order. Each has the label's
  // text, and then the columns that `columns_of` gives.
  Datum rows(FunctionCallInfo fcinfo,
             const std::function<std::vector<Datum>(uint32_t number)>& columns_of) const;

 private:
  struct Label {
    double code;
    ChargedText text;  // in the server's encoding
  };

  Context& context_;
  NamedLabelType& type_;
  LabelCodes codes_;
  std::map<double, uint32_t, std::less<>, ChargingAllocator<std::pair<const double, uint32_t>>>
      numbers_;  // by code
  Array<Label> labels_;
};

// Of a type of variable length.
Datum array_of(std::span<Datum> values, Oid type, char alignment);

}  // namespace pgu::pg
