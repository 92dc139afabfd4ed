#include "pg/functions/model_cache.h"

#include "base/envelope.h"

#include "base/random.h"
#include "pg/runtime/datum.h"
#include "pg/runtime/query.h"
#include "pg/runtime/settings.h"

namespace pgu::pg {
namespace {

constexpr size_t kToastPointerBytes = VARHDRSZ_EXTERNAL + sizeof(varatt_external);
static_assert(kToastPointerBytes >= 16 && kToastPointerBytes <= 24);

bool is_toast_pointer(std::string_view stored) {
  return stored.size() == kToastPointerBytes && VARATT_IS_EXTERNAL_ONDISK(stored.data());
}

// The start of a datum, which takes in its size and the model's digest. For a toast pointer, the
// pointer and the transaction, since the same pointer may name other bytes later.
struct Key {
  std::array<uint64_t, 4> words{};

  explicit Key(std::string_view stored) {
    if (stored.size() >= sizeof words) {
      std::memcpy(words.data(), stored.data(), sizeof words);
    } else if (is_toast_pointer(stored)) {
      // Whole words, since reading back a shorter copy would stall on every row.
      const auto word = [&](size_t at) { return load_unaligned<uint64_t>(stored.data() + at); };
      words = {word(0), word(8), word(kToastPointerBytes - 8),
               static_cast<uint64_t>(GetCurrentTransactionStartTimestamp())};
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
    uint32_t compared_when = 0;
    uint32_t used_when = 0;
  };

  static std::shared_ptr<ModelCache> shared() {
    static std::weak_ptr<ModelCache> living;
    std::shared_ptr<ModelCache> cache = living.lock();
    if (!cache) living = cache = std::make_shared<ModelCache>();
    if (!cache->is_kept_) make_in<Keeper>(TopTransactionContext, 0, cache);
    return cache;
  }

  // The clock ticks for each new call site.
  uint32_t tick() { return ++clock_; }
  uint32_t now() const { return clock_; }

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
    slot = {.key = key, .model = std::move(model), .used_when = clock_};
    return slot;
  }

 private:
  // A function that looks up its model runs a query of its own for each call.
  struct Keeper {
    explicit Keeper(std::shared_ptr<ModelCache> kept) : cache(std::move(kept)) { cache->is_kept_ = true; }
    Keeper(Keeper&&) = delete;
    ~Keeper() { cache->is_kept_ = false; }

    std::shared_ptr<ModelCache> cache;
  };

  // The models of earlier queries go first. A join may cycle through more models than fit. Dropping its
  // oldest would then miss every time, so the same ones stay.
  void rebuild(size_t incoming) {
    const bool is_full = bytes_ + incoming > memory_setting();
    const size_t size = 2 * (count_ + 1) > slots_.size() ? 2 * slots_.size() : slots_.size();
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(size));
    count_ = bytes_ = 0;
    if (is_full) std::ranges::stable_sort(old, std::greater(), &Slot::used_when);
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
  uint32_t clock_ = 0;
  bool is_kept_ = false;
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

ModelArgument::ModelArgument(FunctionCallInfo fcinfo)
    : cache_(ModelCache::shared()), made_at_(cache_->tick()) {
  const Node* call = fcinfo->flinfo->fn_expr;
  if (call == nullptr || !IsA(call, FuncExpr)) return;
  const auto* argument = static_cast<const Node*>(linitial(reinterpret_cast<const FuncExpr*>(call)->args));
  is_constant_ = IsA(argument, Const);
  is_passed_along_ =
      IsA(argument, Var) || IsA(argument, Param) || IsA(argument, WindowFunc) || IsA(argument, Aggref);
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
  slot->used_when = cache_->now();
  if (is_toast_pointer(stored) && slot->model) return *slot->model;  // its key is all of it
  // An address from before this call site belongs to memory that has since been used again.
  if (stored.size() > kAlwaysCompared && is_passed_along_ && slot->compared_at == stored.data() &&
      slot->compared_when >= made_at_ && slot->model->key_has_digest)
    return *slot->model;
  if (unlikely(!slot->model || slot->model->stored != stored)) {
    const std::string_view bytes = content_bytes(datum);
    auto decoded = std::make_shared<CachedModel>(stored, Model::decode(bytes, check_interrupts));
    decoded->column_list = cache_->number_columns(decoded->model.encoding.layout());
    // Compression may have moved the digest, which ends the header, out of the key.
    const std::string_view digest = bytes.substr(kEnvelopeHeaderBytes - sizeof(uint64_t), sizeof(uint64_t));
    decoded->key_has_digest = stored.substr(0, sizeof(Key)).contains(digest);
    slot = &cache_->insert(key, std::move(decoded));
  }
  slot->compared_at = stored.data();
  slot->compared_when = cache_->now();
  if (is_constant_) constant_ = slot->model;
  return *slot->model;
}

}  // namespace pgu::pg
