#include "pg/input/label_codes.h"

#include <numeric>

#include "base/error.h"
#include "base/polled_sort.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"

namespace pgu::pg {
namespace {

// Whole numbers are their own codes. Other labels get the halves between them.
constexpr double kHalf = 0.5;

std::optional<int64_t> as_whole_number(Form form, Datum label) {
  if (form == Form::kInt2) return DatumGetInt16(label);
  if (form == Form::kInt4 || form == Form::kDate) return DatumGetInt32(label);
  if (form == Form::kInt8 || form == Form::kTimestamp) return DatumGetInt64(label);
  return std::nullopt;
}

}  // namespace

LabelType::LabelType(FunctionCallInfo fcinfo, int argument)
    : type_(Type::of(argument_type(fcinfo, argument))),
      collation_(OidIsValid(PG_GET_COLLATION()) ? PG_GET_COLLATION() : DEFAULT_COLLATION_OID) {
  call_postgres([&] {
    TypeCacheEntry* entry = lookup_type_cache(
        type_.oid, TYPECACHE_HASH_EXTENDED_PROC_FINFO | TYPECACHE_EQ_OPR_FINFO | TYPECACHE_CMP_PROC_FINFO);
    length_ = entry->typlen;
    by_value_ = entry->typbyval;
    fmgr_info_copy(&hash_, &entry->hash_extended_proc_finfo, fcinfo->flinfo->fn_mcxt);
    fmgr_info_copy(&equal_, &entry->eq_opr_finfo, fcinfo->flinfo->fn_mcxt);
    fmgr_info_copy(&compare_, &entry->cmp_proc_finfo, fcinfo->flinfo->fn_mcxt);
  });
  if (OidIsValid(hash_.fn_oid) && OidIsValid(equal_.fn_oid)) return;
  throw Error(Fault::kWrongType, formatted("expected labels that can be grouped, got type {}", type_.name()),
              "Cast the labels to text.");
}

double LabelCodes::code(LabelType& type, Datum label) {
  constexpr int64_t kLargestExact = int64_t{1} << 53;
  const std::optional<int64_t> whole = as_whole_number(type.type_.form, label);
  if (whole && *whole >= -kLargestExact && *whole <= kLargestExact) return static_cast<double>(*whole);
  return static_cast<double>(position_of(type, label)) + kHalf;
}

size_t LabelCodes::position_of(LabelType& type, Datum label) {
  if (2 * entries_.size() >= table_.size()) grow();
  if (type.length_ == -1)
    label = PointerGetDatum(call_postgres([&] { return pg_detoast_datum_packed(as_varlena(label)); }));
  const auto call = [&](FmgrInfo& function, Datum other) {
    return call_postgres([&] { return FunctionCall2Coll(&function, type.collation_, label, other); });
  };
  const uint64_t hash = DatumGetUInt64(call(type.hash_, Int64GetDatum(0)));
  const size_t mask = table_.size() - 1;
  size_t slot = hash & mask;
  for (; table_[slot] != 0; slot = (slot + 1) & mask) {
    const Entry& entry = entries_[table_[slot] - 1];
    if (entry.hash == hash && DatumGetBool(call(type.equal_, entry.label))) return table_[slot] - 1;
    check_interrupts();
  }
  entries_.push_back({hash, call_postgres([&] {
                        MemoryContext before = MemoryContextSwitchTo(copies_);
                        const Datum copy = datumCopy(label, type.by_value_, type.length_);
                        MemoryContextSwitchTo(before);
                        if (!type.by_value_) copied_bytes_ += GetMemoryChunkSpace(DatumGetPointer(copy));
                        return copy;
                      })});
  table_[slot] = static_cast<uint32_t>(entries_.size());
  if (const size_t bytes = copied_bytes_ + table_.size() * (sizeof(uint32_t) + sizeof(Entry) / 2);
      bytes > memory_.bytes()) {
    memory_ = {};
    memory_ = context_.reserve(static_cast<double>(bytes) * 9 / 8, "the different labels");
  }
  return entries_.size() - 1;
}

void LabelCodes::grow() {
  table_.assign(std::max<size_t>(2 * table_.size(), 8), 0);
  entries_.reserve(table_.size() / 2);
  const size_t mask = table_.size() - 1;
  for (uint32_t i = 0; i < entries_.size(); ++i) {
    size_t slot = entries_[i].hash & mask;
    while (table_[slot] != 0) slot = (slot + 1) & mask;
    table_[slot] = i + 1;
  }
}

int LabelCodes::compare(LabelType& type, double first, double second) const {
  if (!OidIsValid(type.compare_.fn_oid)) return 0;
  const auto label = [&](double code) {
    return code == std::floor(code) ? Int64GetDatum(static_cast<int64_t>(code))
                                    : entries_[static_cast<size_t>(code)].label;
  };
  return DatumGetInt32(call_postgres(
      [&] { return FunctionCall2Coll(&type.compare_, type.collation_, label(first), label(second)); }));
}

std::function<double(double)> LabelCodes::canonical_codes(LabelType& type) const {
  if (entries_.empty()) return {};
  std::vector<uint32_t> order(entries_.size());
  std::ranges::iota(order, 0);
  polled_sort(context_, order, [&](uint32_t a, uint32_t b) {
    if (entries_[a].hash != entries_[b].hash) return entries_[a].hash < entries_[b].hash;
    const int sign = compare(type, a + kHalf, b + kHalf);
    return sign != 0 ? sign < 0 : a < b;
  });
  std::vector<uint32_t> ranks(order.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return [ranks = std::move(ranks)](double code) {
    return code == std::floor(code) ? code : ranks[static_cast<size_t>(code)] + kHalf;
  };
}

}  // namespace pgu::pg
