#include "pg/functions/model_cache.h"

#include "base/envelope.h"

#include "base/random.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"
#include "pg/runtime/settings.h"

namespace pgu::pg {
namespace {

// The start of a datum, which takes in its size and the model's digest. For a toast pointer, the
// pointer and the transaction, since the same pointer may name other bytes later.
struct Key {
  std::array<uint64_t, 4> words{};

  explicit Key(std::string_view stored) {
    if (stored.size() >= sizeof words) {
      std::memcpy(words.data(), stored.data(), sizeof words);
    } else if (!stored.empty() && VARATT_IS_EXTERNAL(stored.data())) {
      std::memcpy(words.data(), stored.data(), std::min(stored.size(), sizeof words - sizeof words.back()));
      words.back() = GetCurrentTransactionStartTimestamp();
    }
  }
  bool operator==(const Key& other) const {
    return ((words[0] ^ other.words[0]) | (words[1] ^ other.words[1]) | (words[2] ^ other.words[2]) |
            (words[3] ^ other.words[3])) == 0;
  }
  uint64_t hash() const { return mix_bits(words[0] + 3 * words[1] + 5 * words[2] + 7 * words[3]); }
};

std::string describe_columns(const Layout& layout) {
  ByteWriter out;
  out.put(layout.shape());
  for (const Column& column : layout.columns()) {
    out.put_text(column.name);
    out.put(column.kind);
  }
  return std::move(out.bytes());
}

}  // namespace

// An open-addressed table: in a join to many models, each pointer followed is a cache miss on every row.
class ModelCache {
 public:
  struct alignas(64) Slot {
    Key key{""};
    std::shared_ptr<CachedModel> model;
    const char* compared_at = nullptr;  // where a datum last matched in full
    bool key_has_digest = false;
  };

  static std::shared_ptr<ModelCache> shared() {
    static std::weak_ptr<ModelCache> living;
    std::shared_ptr<ModelCache> cache = living.lock();
    if (!cache) living = cache = std::make_shared<ModelCache>();
    return cache;
  }

  // The key's slot, or the empty one where it would go. `hint` is tried first, and set to the result.
  Slot& slot_for(const Key& key, size_t& hint) {
    if (slots_[hint].key == key) return slots_[hint];
    const size_t mask = slots_.size() - 1;
    for (hint = key.hash() & mask; slots_[hint].model && !(slots_[hint].key == key);)
      hint = (hint + 1) & mask;
    return slots_[hint];
  }

  size_t number_columns(const Layout& layout) {
    return column_lists_.try_emplace(describe_columns(layout), column_lists_.size()).first->second;
  }

  Slot& insert(const Key& key, std::shared_ptr<CachedModel> model) {
    size_t hint = 0;
    if (2 * (count_ + 1) > slots_.size() || bytes_ + model->bytes > memory_setting()) rebuild(model->bytes);
    Slot& slot = slot_for(key, hint);
    count_ += slot.model ? 0 : 1;
    bytes_ += model->bytes - (slot.model ? slot.model->bytes : 0);
    slot = {key, std::move(model)};
    return slot;
  }

 private:
  // A join may cycle through more models than fit. Dropping the oldest would then miss every time, so the
  // same ones stay.
  void rebuild(size_t incoming) {
    const bool is_full = bytes_ + incoming > memory_setting();
    const size_t size = 2 * (count_ + 1) > slots_.size() ? 2 * slots_.size() : slots_.size();
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(size));
    count_ = bytes_ = 0;
    for (Slot& slot : old) {
      if (!slot.model || (is_full && bytes_ + slot.model->bytes + incoming > memory_setting() / 8 * 7))
        continue;
      size_t hint = 0;
      ++count_;
      bytes_ += slot.model->bytes;
      slot_for(slot.key, hint) = std::move(slot);
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(4);
  std::map<std::string, size_t> column_lists_;
  size_t count_ = 0;
  size_t bytes_ = 0;
};

CachedModel::CachedModel(std::string_view stored, Model decoded)
    : clustering(decoded.offers<Clustering>()),
      reduction(decoded.offers<DimensionReduction>()),
      anomalies(decoded.offers<Anomalies>()),
      probabilities(decoded.offers<Probabilities>()),
      model(std::move(decoded)),

      stored(stored),
      bytes(stored.size() + model.bytes() + 2 * model.body->bytes() + 256 * model.encoding.width() +
            6 * kKiB) {
  if (model.clusters) cluster_numbers = model.clusters->numbers().data();
  if (model.encoding.is_identity() && model.encoding.layout().shape() == Shape::kPoint)
    plain_width = model.encoding.width();
}

ModelArgument::ModelArgument(FunctionCallInfo fcinfo) : cache_(ModelCache::shared()) {
  const Node* call = fcinfo->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) return;
  const auto* argument = static_cast<const Node*>(linitial(reinterpret_cast<const FuncExpr*>(call)->args));
  is_constant_ = IsA(argument, Const);
  is_passed_along_ = IsA(argument, Var) || IsA(argument, Param);
}

const CachedModel& ModelArgument::find(Datum datum) {
  // What a table can hold in a row is compared in full. Only a value that the query has computed is larger,
  // and comparing that on every row would cost far more than scoring.
  constexpr size_t kAlwaysCompared = BLCKSZ;
  if (unlikely(VARATT_IS_EXTERNAL(as_varlena(datum)) && !VARATT_IS_EXTERNAL_ONDISK(as_varlena(datum)))) {
    datum = PointerGetDatum(detoasted<varlena>(datum));
  }
  const std::string_view stored = stored_bytes(datum);
  const Key key(stored);
  ModelCache::Slot* slot = &cache_->slot_for(key, last_slot_);
  if (stored.size() > kAlwaysCompared && is_passed_along_ && slot->key_has_digest &&
      slot->compared_at == stored.data())
    return *slot->model;
  if (unlikely(!slot->model || slot->model->stored != stored)) {
    const std::string_view bytes = content_bytes(datum);
    auto decoded = std::make_shared<CachedModel>(stored, Model::decode(bytes, check_interrupts));
    decoded->column_list = cache_->number_columns(decoded->model.encoding.layout());
    slot = &cache_->insert(key, std::move(decoded));
    // Compression may have moved the digest, which ends the header, out of the key.
    const std::string_view digest = bytes.substr(kEnvelopeHeaderBytes - sizeof(uint64_t), sizeof(uint64_t));
    slot->key_has_digest = stored.substr(0, sizeof(Key)).contains(digest);
  }
  slot->compared_at = stored.data();
  if (is_constant_) constant_ = slot->model;
  return *slot->model;
}

}  // namespace pgu::pg
