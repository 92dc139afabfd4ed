#pragma once

#include <unordered_map>

#include "model/model.h"
#include "pg/guard.h"

namespace pgu::pg {

struct CachedModel {
  CachedModel(std::string_view stored, Model decoded);

  std::string stored;  // the datum as it arrived: the model, its compressed form, or its toast pointer
  Model model;
  const Clustering* clustering;
  const Projection* projection;
  uint64_t columns_hash;  // equal for models that read rows alike
  size_t bytes;
  TimestampTz transaction = 0;  // for a toast pointer, which may name other bytes later
  uint32_t full_matches = 0;
};

class ModelCache;

// The first argument of a scorer or reader, which arrives on every row. Decoded models are shared by all
// calls that are running in this process, up to pg_unsupervised.work_mem, and freed with the last of them.
class ModelArgument {
 public:
  explicit ModelArgument(FunctionCallInfo fcinfo);

  const CachedModel& get(FunctionCallInfo fcinfo) {
    return likely(is_settled_) ? *last_ : find(PG_GETARG_DATUM(0));
  }

 private:
  const CachedModel& find(Datum datum);
  bool matches(CachedModel& entry, std::string_view stored) const;

  std::shared_ptr<ModelCache> cache_;
  std::shared_ptr<CachedModel> last_;
  bool is_constant_ = false;
  bool is_settled_ = false;
  bool is_passed_along_ = false;
};

}  // namespace pgu::pg
