#pragma once

#include "model/model.h"
#include "pg/runtime/guard.h"

namespace pgu::pg {

struct CachedModel {
  CachedModel(std::string_view stored, Model decoded);

  const Clustering* clustering;
  const DimensionReduction* reduction;
  const Anomalies* anomalies;
  const Probabilities* probabilities;
  // In a join to many models, each pointer that scoring follows is a cache miss. These two save most of them.
  const uint32_t* cluster_numbers = nullptr;
  size_t plain_width = 0;  // if a list of this many finite numbers is a point as it is
  Model model;
  size_t column_list = 0;  // equal for models with the same columns
  std::string stored;      // the datum as it arrived: the model, its compressed form, or its toast pointer
  size_t bytes;
  bool key_has_digest = false;
};

class ModelCache;

// The first argument of a scorer or reader, which arrives on every row. Decoded models are shared by all
// calls in this process, up to pg_unsupervised.work_mem, and freed when the transaction and the last call
// have ended.
class ModelArgument {
 public:
  explicit ModelArgument(FunctionCallInfo fcinfo);

  // Valid until the next call on any model.
  const CachedModel& get(FunctionCallInfo fcinfo) {
    return constant_ ? *constant_ : find(PG_GETARG_DATUM(0));
  }

 private:
  const CachedModel& find(Datum datum);

  std::shared_ptr<ModelCache> cache_;
  std::shared_ptr<CachedModel> constant_;
  uint32_t made_at_;  // by the cache's clock
  size_t last_slot_ = 0;
  bool is_constant_ = false;
  bool is_passed_along_ = false;
};

}  // namespace pgu::pg
