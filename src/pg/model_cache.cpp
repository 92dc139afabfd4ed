#include "pg/model_cache.h"

#include "base/hash.h"
#include "pg/datum.h"
#include "pg/query.h"
#include "pg/settings.h"

namespace pgu::pg {
namespace {

// Takes in the digest, whether the datum is compressed or not.
constexpr size_t kKeyBytes = 40;

uint64_t key_of(std::string_view stored) {
  return hash_bytes(stored.data(), std::min(stored.size(), kKeyBytes));
}

uint64_t hash_columns(const Layout& layout) {
  ByteWriter out;
  out.put(layout.shape());
  for (const Column& column : layout.columns()) {
    out.put_text(column.name);
    out.put(column.kind);
  }
  return hash_bytes(out.bytes().data(), out.bytes().size());
}

}  // namespace

class ModelCache {
 public:
  static std::shared_ptr<ModelCache> shared() {
    static std::weak_ptr<ModelCache> living;
    std::shared_ptr<ModelCache> cache = living.lock();
    if (!cache) living = cache = std::make_shared<ModelCache>();
    return cache;
  }

  const std::shared_ptr<CachedModel>* find(uint64_t key) const {
    const auto found = entries_.find(key);
    return found != entries_.end() ? &found->second : nullptr;
  }

  void insert(uint64_t key, const std::shared_ptr<CachedModel>& entry) {
    if (const auto replaced = entries_.find(key); replaced != entries_.end()) erase(replaced);
    // A join may cycle through more models than fit. Dropping the oldest would then miss every time.
    while (!entries_.empty() && bytes_ + entry->bytes > memory_setting()) erase(entries_.begin());
    entries_.emplace(key, entry);
    bytes_ += entry->bytes;
  }

 private:
  using Entries = std::unordered_map<uint64_t, std::shared_ptr<CachedModel>>;

  void erase(Entries::iterator entry) {
    bytes_ -= entry->second->bytes;
    entries_.erase(entry);
  }

  Entries entries_;
  size_t bytes_ = 0;
};

CachedModel::CachedModel(std::string_view stored, Model decoded)
    : stored(stored),
      model(std::move(decoded)),
      clustering(dynamic_cast<const Clustering*>(model.body.get())),
      projection(dynamic_cast<const Projection*>(model.body.get())),
      columns_hash(hash_columns(model.encoding.layout())),
      bytes(stored.size() + model.bytes() + 2 * model.body->bytes() + 256 * model.encoding.width() +
            6 * kKiB) {}

ModelArgument::ModelArgument(FunctionCallInfo fcinfo) : cache_(ModelCache::shared()) {
  const Node* call = fcinfo->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) return;
  const auto* argument = static_cast<const Node*>(linitial(reinterpret_cast<const FuncExpr*>(call)->args));
  is_constant_ = IsA(argument, Const);
  is_passed_along_ = IsA(argument, Var) || IsA(argument, Param);
}

// Where a query only passes a model along, a few full comparisons earn its digest the trust of the rows that
// follow.
bool ModelArgument::matches(CachedModel& entry, std::string_view stored) const {
  constexpr uint32_t kMatchesForTrust = 64;
  if (stored.size() != entry.stored.size()) return false;
  if (stored.size() < kKeyBytes)
    return stored == entry.stored && entry.transaction == GetCurrentTransactionStartTimestamp();
  if (std::memcmp(stored.data(), entry.stored.data(), kKeyBytes) != 0) return false;
  if (is_passed_along_ && entry.full_matches >= kMatchesForTrust) return true;
  if (stored != entry.stored) {
    entry.full_matches = 0;
    return false;
  }
  entry.full_matches += is_passed_along_ ? 1 : 0;
  return true;
}

const CachedModel& ModelArgument::find(Datum datum) {
  if (unlikely(VARATT_IS_EXTERNAL(as_varlena(datum)) && !VARATT_IS_EXTERNAL_ONDISK(as_varlena(datum)))) {
    datum = PointerGetDatum(detoasted<varlena>(datum));
  }
  const std::string_view stored = stored_bytes(datum);
  if (last_ && matches(*last_, stored)) return *last_;
  const uint64_t key = key_of(stored);
  if (const auto* found = cache_->find(key); found != nullptr && matches(**found, stored)) {
    last_ = *found;
  } else {
    last_.reset();
    last_ = std::make_shared<CachedModel>(stored, Model::decode(content_bytes(datum), check_interrupts));
    last_->transaction = GetCurrentTransactionStartTimestamp();
    cache_->insert(key, last_);
  }
  is_settled_ = is_constant_;
  return *last_;
}

}  // namespace pgu::pg
