#pragma once

#include "features/layout.h"
#include "pg/runtime/postgres_api.h"

namespace pgu::pg {

// In groups, which the predicates below rely on.
enum class Form : uint8_t {
  // Numbers.
  kInt2,
  kInt4,
  kInt8,
  kFloat4,
  kFloat8,
  kNumeric,
  kMoney,
  kDate,
  kTimestamp,
  kTime,
  kTimeWithZone,
  kInterval,
  // A number alone or in an array, and a category in a row.
  kBoolean,
  // Categories.
  kText,
  kPaddedText,
  kCaselessText,
  kName,
  kChar,
  kLiteral,
  kEnum,
  // Blocks.
  kArray,
  kVector,
  kHalfVector,
  kBits,
  kSparseVector,
  // The rest.
  kPoint,
  kGeometry,
  kGeography,
  kJson,
  kJsonb,
  kRow,
  kBytea,
  kUuid,
  kOther,
};

// How to read a type, with domains looked through.
struct Type {
  Oid oid = InvalidOid;
  Form form = Form::kOther;
  Form element = Form::kOther;  // of an array

  static Type of(Oid oid);

  bool is_number() const { return form <= Form::kBoolean; }
  bool is_category() const { return form >= Form::kBoolean && form <= Form::kEnum; }
  bool is_text() const { return is_category() && form != Form::kBoolean && form != Form::kEnum; }
  bool is_block() const { return form >= Form::kArray && form <= Form::kSparseVector; }
  bool may_be_category() const {
    return is_category() || form <= Form::kNumeric || form == Form::kDate || form == Form::kUuid;
  }
  bool is_place() const { return form == Form::kGeometry || form == Form::kGeography; }
  bool fits_float() const;
  Unit unit() const;
  std::string name() const;
};

}  // namespace pgu::pg
