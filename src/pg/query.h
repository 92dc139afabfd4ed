#pragma once

#include <set>

#include "base/context.h"
#include "pg/guard.h"

namespace pgu::pg {

class Runtime;

// What the aggregates of one query share: its notices and its progress clock. Queries that are open at the
// same time in one process, such as cursors, also share the memory budget, the threads and the temporary
// file.
class Query {
 public:
  // For an aggregate's support function.
  static std::shared_ptr<Query> of(FunctionCallInfo fcinfo);
  explicit Query(const EState* executor);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query();

  // Directs notices to this query.
  Context& enter() {
    *current_ = this;
    return *context_;
  }

 private:
  friend class Runtime;

  const EState* executor_;
  std::shared_ptr<Runtime> runtime_;
  Context* context_;
  Query** current_;
  std::set<std::string> topics_;
  int64_t started_;
  int64_t last_report_;
};

// Where an aggregate's state must live.
MemoryContext aggregate_memory(FunctionCallInfo fcinfo);

// For code that has no Context.
void check_interrupts();

}  // namespace pgu::pg
